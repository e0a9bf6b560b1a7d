package io.fleetpoint.coordinator.core.term;

import io.fleetpoint.coordinator.log.Confirmed;
import io.fleetpoint.coordinator.log.LogRecord;

/**
 * Shows that this node still led at some moment after a question was asked, by committing a record that changes
 * nothing. A leader that was deposed and has not heard knows neither the newer operations nor the newer workers.
 */
public final class LeadershipCheck {
    private final Outbox outbox;
    private long proposed;
    private long wanted;
    private long applied;

    public LeadershipCheck(Outbox outbox) {
        this.outbox = outbox;
    }

    /** Returns a ticket for {@link #passed}. One record is on its way at a time, however many ask. */
    public long begin() {
        wanted = proposed + 1;
        proposeIfDue();
        return wanted;
    }

    public boolean passed(long ticket) {
        return applied >= ticket;
    }

    public void recordApplied() {
        applied++;
        proposeIfDue();
    }

    private void proposeIfDue() {
        if (proposed == applied && wanted > proposed) {
            proposed++;
            outbox.propose(LogRecord.newBuilder().setConfirmed(Confirmed.getDefaultInstance()));
        }
    }
}
