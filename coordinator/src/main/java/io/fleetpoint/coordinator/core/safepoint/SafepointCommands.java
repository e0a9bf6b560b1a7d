package io.fleetpoint.coordinator.core.safepoint;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.core.agents.AgentConnections;
import io.fleetpoint.coordinator.core.state.DurableState;
import io.fleetpoint.coordinator.log.ResumeCause;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.Resume;
import io.fleetpoint.proto.link.Seal;
import io.fleetpoint.proto.link.ToAgent;

/** The commands of one safepoint. */
public record SafepointCommands(DurableState state, AgentConnections connections, long id, Spec spec) {
    Close close(boolean late) {
        return Close.newBuilder()
                .setSafepointId(id)
                .addAllGates(spec.getGatesList())
                .setDrainTimeoutMillis(spec.getDrainTimeoutMillis())
                .setLeaseMillis(late ? lateLeaseMillis() : spec.getLeaseMillis())
                .setLate(late)
                .build();
    }

    /** A promise that already stands must hold on a latecomer too, and another holder's may be the longer one. */
    private long lateLeaseMillis() {
        Stage stage = state.stages().find(id);
        long longest = stage == null ? 0 : stage.getLongestPromiseMillis();
        return Math.max(spec.getLeaseMillis(), longest - spec.getDrainTimeoutMillis());
    }

    ByteString closeFrame(boolean late) {
        return connections.frame(ToAgent.newBuilder().setClose(close(late)));
    }

    ByteString seal() {
        return connections.frame(ToAgent.newBuilder().setSeal(Seal.newBuilder().setSafepointId(id)));
    }

    /** A cause that is no longer known is told as an abort, so that no hook takes it for a release. */
    public static ByteString resume(AgentConnections connections, long id, ResumeCause cause) {
        Resume.Cause told = switch (cause) {
            case RESUME_RELEASED -> Resume.Cause.RELEASED;
            case RESUME_CANCELLED -> Resume.Cause.CANCELLED;
            case RESUME_EXPIRED -> Resume.Cause.EXPIRED;
            default -> Resume.Cause.ABORTED;
        };
        return connections.frame(ToAgent.newBuilder()
                .setResume(Resume.newBuilder()
                        .setSafepointId(id)
                        .setCause(told)
                        .setAborted(told != Resume.Cause.RELEASED)));
    }
}
