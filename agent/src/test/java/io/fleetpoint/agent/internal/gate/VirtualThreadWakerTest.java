package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class VirtualThreadWakerTest {
    private static final int WAITERS = 3 * VirtualThreadWaker.BATCH_PER_CARRIER;

    private final List<Integer> woken = new ArrayList<>();
    private final List<Runnable> tasks = new ArrayList<>();

    @Test
    void aSchedulerThatIsNeverIdleGetsEveryWaiterInOrderAndInBatches() {
        List<Integer> wokenAtLooks = new ArrayList<>();
        ForkJoinPool busy = new ForkJoinPool(1) {
            @Override
            public boolean hasQueuedSubmissions() {
                wokenAtLooks.add(woken.size());
                return true;
            }
        };
        wakeAll(new VirtualThreadWaker(tasks::add, () -> Optional.of(busy)));
        assertThat(wokenAtLooks.stream().distinct())
                .containsExactly(0, VirtualThreadWaker.BATCH_PER_CARRIER, 2 * VirtualThreadWaker.BATCH_PER_CARRIER);
    }

    @Test
    void everyWaiterWakesWithoutAScheduler() {
        wakeAll(new VirtualThreadWaker(tasks::add, Optional::empty));
    }

    @Test
    void everyWaiterWakesWithoutAThread() {
        wakeAll(new VirtualThreadWaker(
                task -> {
                    throw new RejectedExecutionException();
                },
                Optional::empty));
    }

    private void wakeAll(VirtualThreadWaker waker) {
        List<Integer> all = IntStream.range(0, WAITERS).boxed().toList();
        all.forEach(waiter -> waker.wake(() -> woken.add(waiter)));
        tasks.forEach(Runnable::run);
        assertThat(woken).isEqualTo(all);
    }
}
