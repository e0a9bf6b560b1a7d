package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What happens to waiting work when a gate with a pace reopens. */
class BacklogTest extends GateFixture {
    @Test
    void theBacklogEntersInArrivalOrderAFewAtATimeAndNewWorkQueuesBehindIt() {
        a.releasePace(2);
        List<CompletableFuture<Pass>> work = new ArrayList<>(backlog(a, 4));
        gateSet.open();
        work.add(a.enterAsync());
        for (int left = 0; left < work.size(); left++) {
            assertThat(work.stream().filter(CompletableFuture::isDone))
                    .containsExactlyElementsOf(work.subList(0, Math.min(work.size(), left + 2)));
            work.get(left).join().close();
        }
        assertThat(IntStream.range(0, 10).mapToObj(i -> a.enterAsync()))
                .as("once it has caught up")
                .allMatch(CompletableFuture::isDone);
    }

    @Test
    void withoutAPaceAllOfItEntersAtOnce() {
        List<CompletableFuture<Pass>> work = backlog(a, 50);
        gateSet.open();
        assertThat(work).allMatch(CompletableFuture::isDone);
    }

    @Test
    void aBacklogAtOneGateCannotSwampThePoolBehindTheNext() {
        a.releasePace(3);
        b.releasePace(1);
        backlog(a, 10);
        gateSet.open();
        Pass first = b.enterAsync().join();
        CompletableFuture<Pass> second = b.enterAsync();
        assertThat(second).isNotDone();
        first.close();
        assertThat(second).isCompleted();
    }

    @Test
    void nestedWorkAndNewCallsNeverQueueBehindTheBacklog() throws Exception {
        a.releasePace(1).acceptCalls();
        List<CompletableFuture<Pass>> work = backlog(a, 3);
        gateSet.open();
        assertThat(onWorker(() -> {
                    try (Pass outer = work.get(0).join().attach();
                            Pass inner = a.enter()) {
                        return inner.header();
                    }
                }))
                .isPresent();
        assertThat(a.enterAsync("a")).isCompleted();
        assertThat(work.get(1)).isNotDone();
    }

    @Test
    void workThatHangsCannotKeepTheBacklogOut() {
        gateSet.tick(0);
        a.releasePace(1);
        List<CompletableFuture<Pass>> work = backlog(a, 1000);
        gateSet.open();
        gateSet.tick(Backlog.PACED_FOR_NANOS);
        assertThat(work.stream().filter(CompletableFuture::isDone)).hasSize(2);
        gateSet.tick(GateController.LONGEST_PACING_NANOS);
        assertThat(work).allMatch(CompletableFuture::isDone);
    }

    @Test
    void theNextPauseDrainsOnlyWhatWasLetInAndLetsNothingElseIn() {
        a.releasePace(1);
        List<CompletableFuture<Pass>> work = backlog(a, 3);
        gateSet.open();
        seal("a");
        assertThat(gateSet.isSealedAndEmpty()).isFalse();
        work.get(0).join().close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThat(work.get(1)).isNotDone();
        gateSet.open();
        assertThat(work.get(1)).isCompleted();
    }

    @Test
    void aPollDoesNotSendWorkToTheBackOfTheQueue() throws Exception {
        a.releasePace(1);
        List<CompletableFuture<Pass>> work = backlog(a, 2);
        gateSet.open();
        work.get(0).join().poll();
        assertThat(work.get(1)).isNotDone();
    }

    @Test
    void manyThreadsNeverExceedThePaceAndAllGetThrough() throws Exception {
        a.releasePace(4);
        seal("a");
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger mostWithABacklog = new AtomicInteger();
        List<Thread> threads = IntStream.range(0, 200)
                .mapToObj(i -> new Thread(() -> {
                    try (Pass unused = a.enter()) {
                        mostWithABacklog.accumulateAndGet(inside.incrementAndGet(), Math::max);
                        LockSupport.parkNanos(100_000);
                        inside.decrementAndGet();
                    }
                }))
                .toList();
        threads.forEach(Thread::start);
        awaitWaiting(a, threads.size());
        gateSet.open();
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(mostWithABacklog).hasValueBetween(1, 4);
    }

    @Test
    void takingThePaceAwayInAReleaseStrandsNobody() {
        a.releasePace(1);
        b.releasePace(1);
        List<CompletableFuture<Pass>> work = backlog(a, 3);
        gateSet.open();
        Pass elsewhere = unbound(b);

        a.releasePace(0);
        elsewhere.close();
        gateSet.tick(1);
        assertThat(work).allMatch(CompletableFuture::isDone);
    }

    @Test
    void virtualThreadsThatGetNoCarrierEndThePacing() {
        gateSet.tick(0);
        a.releasePace(1);
        seal("a");
        PassSlot slot = gateSet.table.publish(null, (LocalGate) a, null);
        gateSet.controller.stepOut(slot, slot.generation(), PassSlot.SUSPENDED);
        Arrival unmounted = new Arrival((LocalGate) a, slot, slot.generation(), Arrival.Kind.MAY_WAIT);
        unmounted.needsCarrier = true;
        gateSet.controller.arrive(unmounted, () -> PassSlot.FREE);
        List<CompletableFuture<Pass>> pinned = List.of(a.enterAsync(), a.enterAsync());
        gateSet.open();

        gateSet.tick(Backlog.STALLED_AFTER_NANOS - 1);
        assertThat(pinned).noneMatch(CompletableFuture::isDone);
        gateSet.tick(Backlog.STALLED_AFTER_NANOS);
        assertThat(pinned).allMatch(CompletableFuture::isDone);
    }

    private List<CompletableFuture<Pass>> backlog(Gate gate, int size) {
        seal(gate.name());
        return IntStream.range(0, size).mapToObj(i -> gate.enterAsync()).toList();
    }
}
