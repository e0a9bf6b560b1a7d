package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.internal.gate.GateHooks;
import io.fleetpoint.agent.internal.gate.GateSet;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Prepare;
import io.fleetpoint.proto.link.Prepared;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs {@code prepare} hooks once for each operation, in a queue of their own so that they delay no resume. */
final class PrepareHooks {
    private static final int REMEMBERED = 256;
    private static final int MAX_UNFINISHED = 16;

    private final GateSet gateSet;
    private final LinkSession session;
    private final HookQueue hookQueue;
    private final Map<Long, Preparation> known = new LinkedHashMap<>();

    PrepareHooks(GateSet gateSet, LinkSession session, HookQueue hookQueue) {
        this.gateSet = gateSet;
        this.session = session;
        this.hookQueue = hookQueue;
    }

    void prepare(Prepare prepare) {
        Preparation preparation = known.get(prepare.getOperationId());
        if (preparation == null) {
            preparation = begin(prepare);
        }
        preparation.answerIfFinished();
    }

    void forgetCluster() {
        hookQueue.drop(call -> true);
        known.clear();
    }

    private Preparation begin(Prepare prepare) {
        Preparation preparation = new Preparation(prepare.getOperationId());
        if (known.values().stream().filter(other -> other.hooksLeft > 0).count() >= MAX_UNFINISHED) {
            preparation.veto = "the prepare hooks of " + MAX_UNFINISHED + " earlier operations have not finished";
        } else {
            for (GateHooks gate : gateSet.hooks(prepare.getGatesList())) {
                preparation.hooksLeft += gate.prepare().size();
                gate.prepare()
                        .forEach(hook ->
                                hookQueue.add(new HookCall(HookCall.Kind.PREPARE, gate.gate(), hook, preparation)));
            }
        }
        if (known.size() >= REMEMBERED) {
            known.values().stream()
                    .filter(old -> old.hooksLeft == 0)
                    .findFirst()
                    .ifPresent(old -> known.remove(old.operationId));
        }
        known.put(preparation.operationId, preparation);
        return preparation;
    }

    private final class Preparation implements HookCall.Owner {
        private final long operationId;
        private int hooksLeft;
        private String veto = "";

        Preparation(long operationId) {
            this.operationId = operationId;
        }

        @Override
        public void hookEnded(HookCall call, @Nullable String failure) {
            hooksLeft--;
            if (failure != null) {
                veto = failure;
                hooksLeft = 0;
                hookQueue.drop(waiting -> waiting.owner.equals(this));
            }
            answerIfFinished();
        }

        void answerIfFinished() {
            if (hooksLeft == 0 && equals(known.get(operationId))) {
                session.send(FromAgent.newBuilder()
                        .setPrepared(Prepared.newBuilder()
                                .setOperationId(operationId)
                                .setVeto(veto)));
            }
        }
    }
}
