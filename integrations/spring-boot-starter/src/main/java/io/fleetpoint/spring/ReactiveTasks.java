package io.fleetpoint.spring;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import org.reactivestreams.Publisher;
import org.springframework.beans.BeansException;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;

/**
 * A run of a reactive scheduled method only subscribes, and its work goes on after the run. Spring offers no hook for
 * the end of that work, so this replaces the publisher that the task subscribes to.
 */
final class ReactiveTasks {
    private static final String OUTCOME_TRACKING = "org.springframework.scheduling.config.Task$";
    private static final String REACTIVE =
            "org.springframework.scheduling.annotation.ScheduledAnnotationReactiveSupport$";

    private ReactiveTasks() {}

    /** Leaves any other task as it is. The task must be run inside the gate. */
    static void keepInsideUntilDone(Gate gate, Runnable task) {
        String type = task.getClass().getName();
        try {
            if (type.startsWith(OUTCOME_TRACKING)) {
                keepInsideUntilDone(
                        gate, (Runnable) requireNonNull(new DirectFieldAccessor(task).getPropertyValue("runnable")));
            } else if (type.startsWith(REACTIVE)) {
                if (ClassUtils.isPresent("reactor.core.publisher.Flux", ReactiveTasks.class.getClassLoader())) {
                    WithReactor.replacePublisher(gate, new DirectFieldAccessor(task));
                } else {
                    gate.incomplete("a reactive @Scheduled method is gated only with reactor-core present: " + task);
                }
            }
        } catch (BeansException e) {
            gate.incomplete("cannot follow scheduled tasks in this version of Spring: " + e.getMessage());
        }
    }

    private static final class WithReactor {
        static void replacePublisher(Gate gate, DirectFieldAccessor task) {
            Publisher<?> work = (Publisher<?>) requireNonNull(task.getPropertyValue("publisher"));
            task.setPropertyValue(
                    "publisher",
                    Flux.using(
                            gate::forkHeld,
                            pass -> Flux.<Object>from(work),
                            pass -> pass.ifPresent(Pass::close),
                            false));
        }
    }
}
