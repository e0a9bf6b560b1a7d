package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.ExpandablePool;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class WaitingResourcesTest implements WaitingCapacity, ExpandablePool {
    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong denials = new AtomicLong();
    private final WaitingResources resources = new WaitingResources(this);
    private final LocalGateSet gateSet = new LocalGateSet(new GateFixture() {}, Runnable::run, true, resources);
    private final Gate gate = gateSet.gate("a");
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile long bytes = Long.MAX_VALUE;
    private volatile int waitingLimit = Integer.MAX_VALUE;
    private volatile int lent;
    private volatile boolean outOfThreads;
    private volatile boolean outOfFiles;

    @AfterEach
    void stop() {
        threads.shutdownNow();
    }

    @Test
    void aPoolGetsAThreadForEachThatWaitsAndEverythingIsGivenBack() throws Exception {
        resources.addPool(this);
        List<Future<?>> work = List.of(enter(), enter(), enter());
        GateFixture.until(() -> lent == 3);
        assertThat(taken).hasValue(3 * THREAD_BYTES);

        gateSet.open();
        for (Future<?> each : work) {
            each.get();
        }
        assertThat(lent).isZero();
        assertThat(taken).hasValue(0);
    }

    @Test
    void workBeyondThePoolsLimitIsRefusedAndCounted() {
        resources.addPool(this);
        waitingLimit = 1;
        var unused = enter();
        GateFixture.until(() -> lent == 1);

        assertThatThrownBy(gate::enter).isInstanceOf(GateClosedException.class);
        assertThat(List.of((long) gateSet.waited(), gateSet.refused())).containsExactly(1L, 1L);
        assertThat(taken).hasValue(THREAD_BYTES);
    }

    @Test
    void workThatTheJvmCannotBearIsRefusedWithThatReason() {
        bytes = ASYNC_BYTES;
        CompletableFuture<Pass> first = gate.enterAsync();

        assertThatThrownBy(gate.enterAsync()::join).hasMessageContaining("no memory or threads");
        assertThatThrownBy(gate::enter).hasMessageContaining("no memory or threads");
        first.cancel(false);
        assertThat(taken).hasValue(0);
    }

    @Test
    void aPoolThatGrowsButCannotStartTheThreadIsShrunkAgain() {
        resources.addPool(this);
        outOfThreads = true;

        assertThatThrownBy(gate::enter).hasMessageContaining("no memory or threads");
        assertThat(lent).isZero();
        assertThat(taken).hasValue(0);
    }

    @Test
    void aBacklogIsNotRefusedAtTheNextGateWhenNewWorkHasTakenItsReservations() throws Exception {
        gate.releasePace(1);
        Gate inner = gateSet.gate("b").releasePace(1);
        CompletableFuture<Pass> ahead = inner.enterAsync();
        CompletableFuture<Pass> next = inner.enterAsync();
        Future<?> work = threads.submit(() -> {
            try (Pass outer = gate.enter()) {
                inner.enter().close();
            }
        });
        GateFixture.until(() -> taken.get() == THREAD_BYTES + 2 * ASYNC_BYTES);
        bytes = 0;

        gateSet.open();
        GateFixture.until(() -> denials.get() == 1);
        assertThatThrownBy(inner::enter).hasMessageContaining("no memory or threads");
        ahead.join().close();
        next.join().close();
        work.get();
        assertThat(taken).hasValue(0);
    }

    @Test
    void anErrorWhileReservingLeavesNobodyInTheQueue() {
        outOfFiles = true;
        assertThatThrownBy(gate::enter).isInstanceOf(GateClosedException.class);
        gateSet.open();
        gateSet.close(List.of("a"), true);
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    private Future<?> enter() {
        return threads.submit(() -> gate.enter().close());
    }

    @Override
    public synchronized boolean reserve(long wanted) {
        if (outOfFiles) {
            throw new InternalError("errno: 24");
        }
        boolean fits = wanted <= bytes - taken.get();
        taken.addAndGet(fits ? wanted : 0);
        denials.addAndGet(fits ? 0 : 1);
        return fits;
    }

    @Override
    public void release(long given) {
        taken.addAndGet(-given);
    }

    @Override
    public long expected() {
        return bytes;
    }

    @Override
    public boolean ownsCurrentThread() {
        return true;
    }

    @Override
    public int waitingLimit() {
        return waitingLimit;
    }

    @Override
    public void expandBy(int extra) {
        lent = extra;
        if (outOfThreads && extra > 0) {
            throw new OutOfMemoryError("unable to create native thread");
        }
    }
}
