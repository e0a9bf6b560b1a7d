package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.proto.link.Straggler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Times drains without closing anything: it notes the passes that are inside, and waits until each has left or polled. */
public final class DrainTrials {
    private static final long LONGEST_TRIAL_NANOS = 10_000_000_000L;
    private static final long POLL_NANOS = 250_000;
    private static final long LONGEST_REST_NANOS = 40_000_000;

    /** By how much the gates' coarse clock may overstate an age. */
    private static final long AGE_ERROR_NANOS = 100_000_000;

    /**
     * How the trials went.
     *
     * @param usualNanos the mean drain
     * @param longestNanos the longest that a drain could have lasted, had it begun at the worst moment
     * @param slowest the pass that caused the longest drain, with its stack at that time
     */
    public record Result(
            long usualNanos, long longestNanos, @Nullable Straggler slowest) {}

    private record TimedPass(PassSlot slot, long generation, int polls, PassSnapshot snapshot) {
        boolean hasPolled() {
            return slot.polls != polls;
        }

        boolean isInside() {
            return PassSlot.isInside(slot.phase(generation));
        }
    }

    private final PassTable table;
    private final Predicate<LocalGate> watched;
    private final long patienceNanos;
    private long trials;
    private long totalNanos;
    private long longestNanos;
    private @Nullable Straggler slowest;

    DrainTrials(PassTable table, Predicate<LocalGate> watched, Duration drainTimeout) {
        this.table = table;
        this.watched = watched;
        this.patienceNanos = Math.min(LONGEST_TRIAL_NANOS, drainTimeout.toNanos());
    }

    /** It rests for a random time first, so that trials do not fall into step with the work. */
    void runOne() {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(LONGEST_REST_NANOS));
        List<TimedPass> inside = inside();
        long startNanos = System.nanoTime();
        long nanos = 0;
        long recordNanos = longestNanos;
        boolean caught = false;
        while (!inside.isEmpty() && nanos < patienceNanos) {
            if (!caught && (nanos > recordNanos || slowest == null)) {
                caught = true;
                slowest = inside.get(0).snapshot().toStraggler();
            }
            LockSupport.parkNanos(Math.max(POLL_NANOS, nanos / 20));
            nanos = System.nanoTime() - startNanos;
            dropFinished(inside, nanos);
        }
        if (!inside.isEmpty()) {
            slowest = inside.get(0).snapshot().toStraggler();
            longestNanos =
                    Math.max(longestNanos, nanos + inside.get(0).snapshot().ageNanos());
        }
        trials++;
        totalNanos += nanos;
    }

    private void dropFinished(List<TimedPass> inside, long nanos) {
        inside.removeIf(pass -> {
            boolean polled = pass.hasPolled();
            boolean finished = polled || !pass.isInside();
            if (finished) {
                // Work that polls has been inside for long, but could have stopped at any time.
                long before = polled || pass.polls() != 0
                        ? 0
                        : Math.max(0, pass.snapshot().ageNanos() - AGE_ERROR_NANOS);
                longestNanos = Math.max(longestNanos, before + nanos);
            }
            return finished;
        });
    }

    /** The oldest first. */
    private List<TimedPass> inside() {
        List<TimedPass> inside = new ArrayList<>();
        table.forEach(slot -> {
            long generation = slot.generation();
            if (PassSlot.isInside(slot.phase(generation)) && watched.test(slot.gate)) {
                inside.add(new TimedPass(slot, generation, slot.polls, PassSnapshot.of(slot, table.nowNanos())));
            }
        });
        inside.sort(Comparator.comparing(TimedPass::snapshot, PassSnapshot.OLDEST_FIRST));
        return inside;
    }

    Result result() {
        return new Result(totalNanos / Math.max(1, trials), longestNanos, slowest);
    }
}
