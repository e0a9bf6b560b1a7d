package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.log.Confirmed;
import io.fleetpoint.coordinator.log.LogRecord;

/**
 * Shows that this node still led at some moment after a question was asked, by committing a record that changes
 * nothing. A leader that was deposed and has not heard knows neither the newer operations nor the newer workers.
 */
public final class LeadershipCheck {
    private final Term term;
    private long proposed;
    private long wanted;
    private long applied;

    LeadershipCheck(Term term) {
        this.term = term;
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

    void recordApplied() {
        applied++;
        proposeIfDue();
    }

    private void proposeIfDue() {
        if (proposed == applied && wanted > proposed) {
            proposed++;
            term.propose(LogRecord.newBuilder().setConfirmed(Confirmed.getDefaultInstance()));
        }
    }
}
