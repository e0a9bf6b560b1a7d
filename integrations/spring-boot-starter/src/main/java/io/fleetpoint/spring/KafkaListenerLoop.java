package io.fleetpoint.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetpoint.kafka.support.PollLoop;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultBackOffHandler;
import org.springframework.kafka.listener.FailedRecordProcessor;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.ListenerUtils;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * The poll loop of one Spring Kafka listener container. It keeps records across polls to retry them or to await their
 * acknowledgements. Its sleeps are moved into the next poll, where the offsets are committed and the pass is closed.
 */
final class KafkaListenerLoop implements PollLoop {
    private static final ThreadLocal<KafkaListenerLoop> CURRENT = new ThreadLocal<>();

    /** How far short of {@code max.poll.interval.ms} Spring ends an idle time. */
    private static final long POLL_MARGIN_MILLIS = 5000;

    /**
     * For a container that publishes no events. Why it keeps records is unknown, so it is assumed to be working on
     * them.
     */
    private static final PollLoop UNKNOWN_CONTAINER = new PollLoop() {
        @Override
        public boolean isWorking(boolean keepsRecords) {
            return keepsRecords;
        }
    };

    private final KafkaMessageListenerContainer<?, ?> container;
    private final Map<?, ?> unacknowledged;
    private final AtomicBoolean inMainPoll;
    private final long maxPollIntervalMillis;
    private long lastPollNanos = System.nanoTime();
    private long backOffMillis;

    private KafkaListenerLoop(KafkaMessageListenerContainer<?, ?> container, DirectFieldAccessor running) {
        this.container = container;
        unacknowledged = running.getPropertyValue("offsetsInThisBatch") instanceof Map<?, ?> async ? async : Map.of();
        inMainPoll = (AtomicBoolean) requireNonNull(running.getPropertyValue("polling"));
        maxPollIntervalMillis = (Long) requireNonNull(running.getPropertyValue("maxPollInterval"));
    }

    static void begin(KafkaMessageListenerContainer<?, ?> container, DirectFieldAccessor running) {
        KafkaListenerLoop loop = new KafkaListenerLoop(container, running);
        CURRENT.set(loop);
        var unused = loop.takeOverIdleTime();
        if (running.getPropertyValue("commonErrorHandler") instanceof FailedRecordProcessor handler) {
            var tracker = new DirectFieldAccessor(
                    requireNonNull(new DirectFieldAccessor(handler).getPropertyValue("failureTracker")));
            if (requireNonNull(tracker.getPropertyValue("backOffHandler")).getClass() == DefaultBackOffHandler.class) {
                tracker.setPropertyValue("backOffHandler", new BackOffInNextPoll());
            }
        }
    }

    static void end() {
        CURRENT.remove();
    }

    /** On a container's consumer thread. */
    static PollLoop ofThisThread() {
        return requireNonNullElse(CURRENT.get(), UNKNOWN_CONTAINER);
    }

    /** For a consumer that this thread is making. A factory is not told whom it serves. */
    static Supplier<PollLoop> ofNewConsumer() {
        boolean forContainer = StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<init>")
                        && frame.getClassName().startsWith(KafkaMessageListenerContainer.class.getName())));
        return forContainer ? KafkaListenerLoop::ofThisThread : () -> PollLoop.PLAIN;
    }

    @Override
    public boolean isWorking(boolean keepsRecords) {
        return !unacknowledged.isEmpty();
    }

    @Override
    public boolean retriesKeptRecords() {
        return true;
    }

    @Override
    public boolean isStopping() {
        return !container.isRunning();
    }

    @Override
    public void sleep() {
        long millis = backOffMillis;
        backOffMillis = 0;
        Collection<?> assigned = container.getAssignedPartitions();
        // Polls that await acknowledgements are inside the gate and fetch nothing, so the idle time comes after them.
        if (inMainPoll.get() && unacknowledged.isEmpty() && assigned != null && !assigned.isEmpty()) {
            long spent = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastPollNanos) + millis;
            millis += Math.max(0, Math.min(takeOverIdleTime(), maxPollIntervalMillis - spent - POLL_MARGIN_MILLIS));
        }
        try {
            if (millis > 0) {
                ListenerUtils.stoppableSleep(container, millis);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        lastPollNanos = System.nanoTime();
    }

    /**
     * Stops Spring from sleeping between polls by negating {@code idleBetweenPolls}, and returns the time. Spring
     * ignores a negative value, and unlike zero it still tells the time after the container restarts.
     */
    private long takeOverIdleTime() {
        ContainerProperties properties = container.getContainerProperties();
        long millis = properties.getIdleBetweenPolls();
        if (millis > 0) {
            properties.setIdleBetweenPolls(-millis);
        }
        return Math.abs(millis);
    }

    private static final class BackOffInNextPoll extends DefaultBackOffHandler {
        @Override
        public void onNextBackOff(@Nullable MessageListenerContainer container, Exception failure, long millis) {
            KafkaListenerLoop loop = CURRENT.get();
            if (loop == null) {
                super.onNextBackOff(container, failure, millis);
            } else {
                loop.backOffMillis += millis;
            }
        }
    }
}
