package io.fleetpoint.coordinator.core.safepoint;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.Resume;
import io.fleetpoint.proto.link.Seal;
import io.fleetpoint.proto.link.ToAgent;

/** The commands of one safepoint. */
record Commands(Term term, long id, Spec spec) {
    Close close(boolean late) {
        return Close.newBuilder()
                .setSafepointId(id)
                .addAllGates(spec.getGatesList())
                .setDrainTimeoutMillis(spec.getDrainTimeoutMillis())
                .setLeaseMillis(spec.getLeaseMillis())
                .setLate(late)
                .build();
    }

    ByteString closeFrame(boolean late) {
        return term.frame(ToAgent.newBuilder().setClose(close(late)));
    }

    ByteString seal() {
        return term.frame(ToAgent.newBuilder().setSeal(Seal.newBuilder().setSafepointId(id)));
    }

    ByteString resume(boolean aborted) {
        return term.frame(ToAgent.newBuilder()
                .setResume(Resume.newBuilder().setSafepointId(id).setAborted(aborted)));
    }
}
