package io.fleetpoint.jdbc.support;

import io.fleetpoint.agent.Gate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** Readies the pools behind a gate for the end of a pause, by when their database may have moved. */
final class PoolHooks {
    private static final int ASSUMED_SIZE = 10;

    private record MinimumIdle(DataSource pool, int connections) {}

    private final Gate gate;
    private final Supplier<? extends Collection<DataSource>> sources;
    private final Queue<MinimumIdle> lowered = new ConcurrentLinkedQueue<>();
    private int pace;

    PoolHooks(Gate gate, Supplier<? extends Collection<DataSource>> sources) {
        this.gate = gate;
        this.sources = sources;
    }

    void install() {
        inspectPools();
        gate.onPause(this::stopRefilling).onResume(this::resume);
    }

    List<DataSource> pools() {
        return ConnectionPools.behind(sources.get());
    }

    /**
     * Sets the gate's release pace. It also warns of pools that cannot be evicted, so that an operator learns of them
     * before a pause.
     */
    void inspectPools() {
        List<DataSource> pools = pools();
        setPace(pools);
        pools.stream()
                .filter(pool -> !ConnectionPools.isKnown(pool))
                .findFirst()
                .ifPresent(pool -> gate.warn("a pause drops only the dead connections of "
                        + pool.getClass().getName()));
    }

    /**
     * The pace is one less than the pool's size, so that work which borrows a second connection can always finish. With
     * several pools the largest decides, since at a small one's pace the backlog might never catch up.
     */
    private synchronized void setPace(List<DataSource> pools) {
        int largest = pools.stream()
                .flatMapToInt(pool -> ConnectionPools.maximumSize(pool).stream())
                .max()
                .orElse(ASSUMED_SIZE);
        int wanted = Math.max(1, largest - 1);
        // Only a change is passed on, so that a pace which the application has set since stays.
        if (wanted != pace) {
            pace = wanted;
            gate.releasePace(wanted);
        }
    }

    /** HikariCP sleeps for up to 5 s between tries to reach an absent database, and no borrower can wake it. */
    private void stopRefilling() {
        for (DataSource pool : pools()) {
            if (PoolKind.of(pool) == PoolKind.HIKARI
                    && Reflection.call(pool, "getHikariPoolMXBean") != null
                    && Reflection.call(pool, "getMinimumIdle") instanceof Integer minimum
                    && minimum > 0) {
                lowered.add(new MinimumIdle(pool, minimum));
                Reflection.call(pool, "setMinimumIdle", 0);
            }
        }
    }

    private void resume(Gate.Outcome outcome) throws Exception {
        if (!AddressCache.clear()) {
            gate.warn("cached host names outlive a pause; add --add-opens java.base/java.net=ALL-UNNAMED");
        }
        for (MinimumIdle was = lowered.poll(); was != null; was = lowered.poll()) {
            Reflection.call(was.pool(), "setMinimumIdle", was.connections());
        }
        List<DataSource> pools = pools();
        setPace(pools);
        List<DataSource> unknown = new ArrayList<>();
        Exception failure = null;
        for (DataSource pool : pools) {
            PoolKind kind = PoolKind.of(pool);
            try {
                if (kind == null) {
                    unknown.add(pool);
                } else {
                    kind.evict(pool);
                }
            } catch (Exception e) {
                failure = new IllegalStateException(
                        "cannot evict " + pool.getClass().getName() + ": " + e.getMessage(), e);
            }
        }
        // After a failed drain nothing has moved, and the pool may have nothing to lend.
        if (!unknown.isEmpty() && outcome != Gate.Outcome.ABORTED) {

            DeadConnectionEvictor.drop(unknown);
        }
        if (failure != null) {
            throw failure;
        }
    }
}
