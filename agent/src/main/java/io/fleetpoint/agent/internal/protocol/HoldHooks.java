package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.internal.gate.Barrier;
import io.fleetpoint.agent.internal.gate.GateHooks;
import io.fleetpoint.proto.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The hooks of safepoints. They share one lane, so an old {@code onResume} ends before a new {@code onClosing}. */
final class HoldHooks {
    private final Barrier barrier;
    private final HookLane lane;

    /** Gates whose abandoned hook returned after their {@code onResume}, and may have stopped something again. */
    private final Map<String, Hold> toResumeAgain = new LinkedHashMap<>();

    HoldHooks(Barrier barrier, HookLane lane) {
        this.barrier = barrier;
        this.lane = lane;
    }

    void queueClosing(Hold hold) {
        queue(hold, HookCall.Kind.CLOSING, GateHooks::onClosing);
    }

    void queuePause(Hold hold) {
        if (!hold.pauseHooksQueued) {
            queue(hold, HookCall.Kind.PAUSE, GateHooks::onPause);
            hold.pauseHooksQueued = true;
        }
    }

    void queueResume(Hold hold) {
        if (!hold.resumeHooksQueued) {
            dropStopping();
            queueResume(hold, hold.gates);
            hold.resumeHooksQueued = true;
        }
    }

    /** Call this only while nothing is held. A repair waits for the lane, or it would replace a later hold's cause. */
    void queueRepairs() {
        if (!lane.isIdle()) {
            return;
        }
        toResumeAgain.forEach((gate, hold) -> queueResume(hold, List.of(gate)));
        toResumeAgain.clear();
    }

    private void queue(Hold hold, HookCall.Kind kind, Function<GateHooks, List<Gate.Hook>> ofKind) {
        for (GateHooks gate : barrier.hooks(hold.gates)) {
            ofKind.apply(gate).forEach(hook -> lane.add(new HookCall(kind, gate.gate(), hook, new Listener(hold))));
        }
    }

    /** Replaces calls that still wait from an earlier hold, which keeps the lane bounded. */
    private void queueResume(Hold hold, List<String> gates) {
        lane.drop(call -> call.kind == HookCall.Kind.RESUME && Names.covers(gates, call.gate));
        Gate.Outcome outcome = hold.outcome;
        for (GateHooks gate : barrier.hooks(gates)) {
            for (Gate.ResumeHook hook : gate.onResume()) {
                lane.add(new HookCall(HookCall.Kind.RESUME, gate.gate(), () -> hook.run(outcome), new Listener(hold)));
            }
        }
    }

    private void dropStopping() {
        lane.drop(call -> call.kind != HookCall.Kind.RESUME);
    }

    private final class Listener implements HookCall.Owner {
        private final Hold hold;

        Listener(Hold hold) {
            this.hold = hold;
        }

        @Override
        public void hookEnded(HookCall call, @Nullable String failure) {
            if (failure == null) {
                return;
            }
            if (call.kind != HookCall.Kind.RESUME && !hold.hasEnded()) {
                hold.fail(failure);
                dropStopping();
            }
            hold.noteHookFailure(failure);
        }

        @Override
        public void hookReturnedLate(HookCall call) {
            if (call.kind != HookCall.Kind.RESUME && hold.hasEnded()) {
                toResumeAgain.put(call.gate, hold);
            }
        }
    }
}
