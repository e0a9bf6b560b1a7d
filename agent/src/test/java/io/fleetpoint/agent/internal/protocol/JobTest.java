package io.fleetpoint.agent.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Run;
import io.fleetpoint.proto.link.Ticket;
import io.fleetpoint.proto.link.ToAgent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobTest extends AgentFixture {
    @BeforeEach
    void joinFirst() {
        join();
    }

    @Test
    void aSafepointBodyStartsOnlyWhileSealedUnderItsId() {
        close(5, "a");
        order(operation(1).setSafepointId(4));
        assertThat(done().getOutcome()).isEqualTo(Done.Outcome.NOT_RUN);
        order(operation(2).setSafepointId(5));
        order(operation(3).setSafepointId(5));
        assertThat(protocol.bodyMayStart(bodies.remove(), now)).isTrue();
        assertThat(protocol.bodyMayStart(bodies.remove(), now + nanos(DEADLINE_MILLIS)))
                .isFalse();
    }

    @Test
    void aBodyRunsOnceEvenAfterItsOutcomeIsForgotten() {
        order(operation(1));
        order(operation(1));
        finish(null);
        sent.clear();
        order(operation(1));
        assertThat(done().getOutcome()).isEqualTo(Done.Outcome.SUCCEEDED);
        for (int id = 2; id <= Jobs.REMEMBERED + 1; id++) {
            order(operation(id));
            finish(null);
        }
        order(operation(1));
        assertThat(done().getOutcome()).isEqualTo(Done.Outcome.UNKNOWN);
        assertThat(bodies).isEmpty();
    }

    @Test
    void aBodyThatAnInquiryFoundUnstartedNeverStarts() {
        order(operation(1));
        order(operation(1).setInquiry(true));
        assertThat(done().getOutcome()).isEqualTo(Done.Outcome.NOT_RUN);
        assertThat(protocol.bodyMayStart(bodies.remove(), now)).isFalse();
    }

    @Test
    void stuckBodiesAreBoundedAndLeaveRoomForADiagnostic() {
        for (int id = 1; id <= 2 * Jobs.MAX_UNFINISHED; id++) {
            order(operation(id));
        }
        assertThat(bodies).hasSize(16);
        assertThat(all(FromAgent::hasDone)).hasSize(Jobs.MAX_UNFINISHED);
        bodies.clear();
        order(operation(1000).setDiagnostic(true));
        assertThat(bodies).hasSize(1);
    }

    @Test
    void aPayloadWaitsForTheResumeAndIsRetried() {
        close(5, "a");
        order(operation(1).setSafepointId(5).setUploadAfterResume(true));
        finish(Payload.of(new byte[1]));
        assertThat(uploads).isEmpty();
        resume(5);
        protocol.uploadEnded(uploads.get(0), Upload.Ending.FAILED, now);
        assertThat(uploads).hasSize(1);
        protocol.tick(now + Uploads.RETRY_NANOS);
        assertThat(uploads).hasSize(2);
    }

    private static Run.Builder operation(long id) {
        return Run.newBuilder()
                .setTicket(Ticket.newBuilder().setOperationId(id).setGrant(id))
                .setTimeoutMillis(60_000);
    }

    private void order(Run.Builder run) {
        hear(ToAgent.newBuilder().setRun(run));
    }

    private void finish(Payload payload) {
        Job job = bodies.remove();
        assertThat(protocol.bodyMayStart(job, now)).isTrue();
        protocol.bodyReturned(job, Result.succeeded(payload), now);
    }

    private Done done() {
        return last(FromAgent::hasDone).getDone();
    }
}
