package io.fleetpoint.coordinator.core.schedule;

import io.fleetpoint.coordinator.core.catalogue.Schedule;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.core.term.LeaderClock;
import io.fleetpoint.coordinator.core.term.Outbox;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Submitted;
import java.util.List;

/** Submits scheduled operations. Each period has its own idempotency key, so two leaders that both submit it start one operation. */
public final class ScheduledSubmissions {
    /** A new leader makes up for a period that began this recently, since nobody may have been leading then. */
    private static final long CATCH_UP_MILLIS = 10_000;

    private static final long NO_CALLER = -1;

    private final LeaderClock clock;
    private final Outbox outbox;
    private final List<Schedule> schedules;
    private final long[] lastPeriods;

    public ScheduledSubmissions(LeaderClock clock, Outbox outbox, List<Schedule> schedules) {
        this.clock = clock;
        this.outbox = outbox;
        this.schedules = schedules;
        this.lastPeriods = schedules.stream()
                .mapToLong(schedule -> Math.max(
                        clock.wallMillis() / schedule.everyMillis() - 1,
                        (clock.wallMillis() - CATCH_UP_MILLIS) / schedule.everyMillis()))
                .toArray();
    }

    public void tick() {
        for (int i = 0; i < lastPeriods.length; i++) {
            Schedule schedule = schedules.get(i);
            long period = clock.wallMillis() / schedule.everyMillis();
            if (period > lastPeriods[i]) {
                lastPeriods[i] = period;
                long fingerprint = Specs.fingerprint(schedule.spec());
                outbox.propose(LogRecord.newBuilder()
                        .setSubmitted(Submitted.newBuilder()
                                .setSpec(schedule.spec())
                                .setIdempotencyKey("schedule/" + Long.toHexString(fingerprint) + "/"
                                        + period * schedule.everyMillis())
                                .setFingerprint(fingerprint)
                                .setCaller(NO_CALLER)));
            }
        }
    }
}
