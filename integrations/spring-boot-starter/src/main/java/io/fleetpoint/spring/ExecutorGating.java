package io.fleetpoint.spring;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.calls.support.TaskWithPasses;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ClassUtils;

/** Makes Spring's executors carry a submitter's passes, on the starter's gates and on those that are beans. */
final class ExecutorGating implements BeanPostProcessor {
    private final ObjectProvider<WiredGates> gates;
    private final List<String> excluded;

    ExecutorGating(ObjectProvider<WiredGates> gates, List<String> excluded) {
        this.gates = gates;
        this.excluded = excluded;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof Gate own) {
            gates.getObject().declare(own.name());
        } else if (bean instanceof Executor executor && !(bean instanceof TaskScheduler)) {
            decorate(executor, !excluded.contains(name));
        }
        return bean;
    }

    void carryPasses(Executor executor) {
        decorate(executor, true);
    }

    /** For a scheduler that also serves as an executor. Its decorator would carry passes into periodic tasks too. */
    MethodInterceptor adviceFor(Executor scheduler, String name) {
        if (excluded.contains(name)) {
            return call -> call.proceed();
        }
        WiredGates wired = gates.getObject();
        TaskExecutor carrying = task ->
                PassExecutor.wrap(scheduler, wired.all().toArray(Gate[]::new)).execute(task);
        // With these adapters the passes go around the future, not the task inside it, so they close even if it is
        // cancelled.
        List<Executor> adapters = List.of(new TaskExecutorAdapter(carrying), new ExecutorServiceAdapter(carrying));
        return call -> {
            Method asked = call.getMethod();
            if (asked.getName().matches("execute|submit.*|invoke(All|Any)")) {
                for (Executor adapter : adapters) {
                    Method same = ClassUtils.getMethodIfAvailable(
                            adapter.getClass(), asked.getName(), asked.getParameterTypes());
                    if (same != null && asked.getReturnType().isAssignableFrom(same.getReturnType())) {
                        return AopUtils.invokeJoinpointUsingReflection(adapter, same, call.getArguments());
                    }
                }
            }
            return call.proceed();
        };
    }

    private void decorate(Executor executor, boolean carries) {
        if (executor instanceof ThreadPoolTaskExecutor pool) {
            pool.setTaskDecorator(decorator(pool, carries));
            if (carries) {
                pool.setRejectedExecutionHandler(abandoning(
                        (RejectedExecutionHandler) requireNonNull(setting(pool, "rejectedExecutionHandler"))));
            }
        } else if (executor instanceof SimpleAsyncTaskExecutor threads) {
            threads.setTaskDecorator(decorator(threads, carries));
        } else if (executor instanceof TaskExecutorAdapter adapter) {
            adapter.setTaskDecorator(decorator(adapter, carries));
        }
    }

    /** Boot's builder may have been here before the bean had a name to exclude it by. */
    private TaskDecorator decorator(Executor executor, boolean carries) {
        TaskDecorator given = setting(executor, "taskDecorator") instanceof TaskDecorator set ? set : task -> task;
        TaskDecorator own = given instanceof Carrying earlier ? earlier.first() : given;
        return carries ? new Carrying(own, gates.getObject()) : own;
    }

    /** An executor takes one decorator, so this one applies the application's too. */
    private record Carrying(TaskDecorator first, WiredGates gates) implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            return PassExecutor.carry(first.decorate(task), gates.all());
        }
    }

    /** Closes the passes of each task that the handler refuses or drops. */
    private static RejectedExecutionHandler abandoning(RejectedExecutionHandler handler) {
        return (task, pool) -> {
            if (handler.getClass() == ThreadPoolExecutor.DiscardOldestPolicy.class && !pool.isShutdown()) {
                // That policy does not tell which task it drops.
                abandon(pool.getQueue().poll());
                if (!pool.getQueue().offer(task)) {
                    abandon(task);
                }
                return;
            }
            try {
                handler.rejectedExecution(task, pool);
            } catch (RuntimeException rejected) {
                abandon(task);
                throw rejected;
            }
            if (handler.getClass() == ThreadPoolExecutor.DiscardPolicy.class) {
                abandon(task);
            }
        };
    }

    private static void abandon(@Nullable Runnable task) {
        if (task instanceof TaskWithPasses unrun) {
            unrun.abandon();
        }
    }

    /** Spring's executors have no getters for these. */
    private static @Nullable Object setting(Executor executor, String field) {
        return new DirectFieldAccessor(executor).getPropertyValue(field);
    }
}
