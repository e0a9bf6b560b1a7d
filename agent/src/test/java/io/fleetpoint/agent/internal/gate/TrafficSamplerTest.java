package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each test gives the parts of the sampler their inputs directly, since a whole run takes seconds. */
class TrafficSamplerTest extends GateFixture {
    private final ArrivalCounter arrivals = new ArrivalCounter(gateSet.resources);

    @Test
    void aPassThatStaysIsNamedWithItsStack() throws Exception {
        var unused = onWorker(a::enter);
        DrainTrials trials = new DrainTrials(gateSet.table, gate -> true, Duration.ofMillis(20));
        trials.runOne();
        assertThat(trials.result().longestNanos()).isGreaterThanOrEqualTo(20_000_000);
        assertThat(trials.result().slowest().getThread()).isEqualTo("worker");
    }

    @Test
    void aWatchStopsNothingAndSeesThatOldWorkWhichPollsWouldDrain() throws Exception {
        gateSet.tick(0);
        AtomicBoolean done = new AtomicBoolean();
        Future<?> polling = worker.submit(() -> {
            try (Pass pass = a.enter()) {
                while (!done.get()) {
                    pass.poll();
                    b.enter().close();

                    a.enter().close();
                    LockSupport.parkNanos(100_000);
                }
            }
        });
        until(() -> state(a).getInside() == 1);
        gateSet.tick(TimeUnit.HOURS.toNanos(1));
        Future<?> traffic = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                unbound(b).close();
                b.tryEnter().orElseThrow().close();
                LockSupport.parkNanos(1_000_000);
            }
        });

        TrafficSampler.Forecast forecast = TrafficSampler.run(gateSet, List.of("*"), Duration.ofSeconds(10));
        done.set(true);
        result(polling);
        result(traffic);
        assertThat(forecast.drain().longestNanos()).isLessThan(TimeUnit.HOURS.toNanos(1));
        assertThat(forecast.arrivalsPerSecond()).isPositive();
        assertThat(forecast.bearableMillis())
                .as("a health check that only asks")
                .isPositive();
        assertThat(List.of(state(a).getRefusedTotal(), (long) gateSet.waited())).containsOnly(0L);
        assertThat(((LocalGate) a).slowPathFlag).isFalse();
    }

    @Test
    void aThreadOfItsOwnCountsOnceAndAPoolsThreadOnceForEachPieceOfWork() throws Exception {
        Thread dedicated = new Thread(() -> IntStream.range(0, 50).forEach(i -> arrive(a)));
        dedicated.start();
        dedicated.join();
        assertThat(arrivals.total()).isOne();

        onWorker(() -> {
            for (int request = 0; request < 10; request++) {
                try (Pass unused = b.enter()) {
                    IntStream.range(0, 3).forEach(borrow -> arrive(a));
                }
            }
            return null;
        });
        assertThat(arrivals.total()).isEqualTo(11);
    }

    @Test
    void theForecastIsShortOfTheTimeToFillTheGateButMoreThanHalfOfIt() throws Exception {
        a.waitingLimit(1000);
        onWorker(() -> {
            IntStream.range(0, 200).forEach(i -> arrive(a));
            return null;
        });
        assertThat(arrivals.bearableMillis(2)).isBetween(5000L, 9999L);
    }

    private void arrive(Gate gate) {
        PassSlot slot = gateSet.table.threadPasses().publish((LocalGate) gate, null);
        arrivals.count((LocalGate) gate, slot);
        gateSet.lifecycle.leave(slot, slot.generation());
    }
}
