package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.harness.Await;
import io.fleetpoint.spring.FleetpointAutoConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

@Tag("real-parts")
class SchedulersIT extends FleetCase {
    @Test
    void quartzMakesTheGateIncomplete() throws Exception {
        start("", WithQuartz.class);
        assertThat(fleet.refusal("scheduled")).contains("the Quartz scheduler jobs is not gated");
    }

    @Test
    void anExcludedSchedulerDoesNot() throws Exception {
        start("jobs", WithQuartz.class);
        fleet.assertDrains("scheduled");
    }

    @Test
    void aSchedulerThatCannotBeProxiedKeepsItsClassAndMakesTheGateIncomplete() throws Exception {
        assertThat(start("", WithJdkClass.class).getBean("timer")).isInstanceOf(ScheduledThreadPoolExecutor.class);
        assertThat(fleet.refusal("scheduled")).contains("the scheduler bean timer is not gated");
    }

    @Test
    void aSchedulerSetByALaterConfigurerIsGated() throws Exception {
        var context = start("", Enabled.class);
        AtomicInteger ticks = context.getBean(LateConfigurer.class).ticks;
        Fleet.Pause pause = fleet.pause("scheduled");
        int before = ticks.get();
        Await.until(
                "the task waits or runs",
                () -> ticks.get() > before
                        || context.getBean(Fleetpoint.class).gates().stream().anyMatch(gate -> gate.waiting() > 0));
        assertThat(ticks).hasValue(before);
        pause.release();
        Await.until("it ticks again", () -> ticks.get() > before);
    }

    @Test
    void aPeriodicTaskOutlivesARefusal() throws Exception {
        var context = start("", Workers.class);
        Fleetpoint agent = context.getBean(Fleetpoint.class);
        agent.gate("scheduled").waitingLimit(0);
        AtomicInteger ticks = new AtomicInteger();
        Fleet.Pause pause = fleet.pause("scheduled");
        var unused = context.getBean(ScheduledExecutorService.class)
                .scheduleAtFixedRate(ticks::incrementAndGet, 0, 10, TimeUnit.MILLISECONDS);
        Await.until("a run is refused", () -> agent.gates().stream().anyMatch(gate -> gate.refused() > 0));
        assertThat(ticks).hasValue(0);
        pause.release();
        Await.until("it ticks", () -> ticks.get() > 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"timer", "scheduler", "dropsNewest", "dropsOldest"})
    void aDrainWaitsForARunningTaskButNotForACancelledOrDroppedOne(String name) throws Exception {
        var context = start("", Workers.class);
        Executor executor = context.getBean(name, Executor.class);
        var finish = new CompletableFuture<Void>();
        var started = new CountDownLatch(1);
        Gate gate = context.getBean(Gate.class);
        List<Future<?>> futures = new ArrayList<>();
        try (Pass pass = gate.enter()) {
            futures.add(submit(executor, () -> {
                started.countDown();
                finish.join();
            }));
            started.await();
            for (int i = 0; i < 3; i++) {
                futures.add(submit(executor, () -> {}));
            }
        }
        futures.get(1).cancel(false);
        try {
            fleet.assertWorkIsInside("work");
        } finally {
            finish.complete(null);
        }
        fleet.assertDrains("work");
    }

    @Test
    void anExcludedExecutorCarriesNoPass() throws Exception {
        var context = start("dropsNewest", Workers.class);
        var finish = new CompletableFuture<Void>();
        try (Pass pass = context.getBean(Gate.class).enter()) {
            context.getBean("dropsNewest", Executor.class).execute(finish::join);
        }
        try {
            fleet.assertDrains("work");
        } finally {
            finish.complete(null);
        }
    }

    private static Future<?> submit(Executor executor, Runnable task) {
        return executor instanceof AsyncTaskExecutor springs
                ? springs.submit(task)
                : ((ExecutorService) executor).submit(task);
    }

    private AnnotationConfigApplicationContext start(String excluded, Class<?> beans) {
        var context = fleet.workspace.own(new AnnotationConfigApplicationContext());
        TestPropertyValues.of(
                        "spring.application.name=" + fleet.app,
                        "fleetpoint.coordinator=" + fleet.coordinator.url(),
                        "fleetpoint.scheduled.exclude=" + excluded,
                        "fleetpoint.executor.exclude=" + excluded)
                .applyTo(context);
        context.register(FleetpointAutoConfiguration.class, beans);
        context.refresh();
        return context;
    }

    /** Its bean is defined after the starter's, as a later auto-configuration's would be. */
    @EnableScheduling
    static class Enabled {
        @Bean
        LateConfigurer late() {
            return new LateConfigurer();
        }
    }

    static class Workers {
        @Bean
        Gate work(Fleetpoint agent) {
            return agent.gate("work");
        }

        @Bean
        ScheduledExecutorService timer() {
            return Executors.newSingleThreadScheduledExecutor();
        }

        @Bean
        ThreadPoolTaskScheduler scheduler() {
            return new ThreadPoolTaskScheduler();
        }

        @Bean
        ThreadPoolTaskExecutor dropsNewest() {
            return small(new ThreadPoolExecutor.DiscardPolicy());
        }

        @Bean
        ThreadPoolTaskExecutor dropsOldest() {
            return small(new ThreadPoolExecutor.DiscardOldestPolicy());
        }

        private static ThreadPoolTaskExecutor small(RejectedExecutionHandler whenFull) {
            var executor = new ThreadPoolTaskExecutor();
            executor.setMaxPoolSize(1);
            executor.setQueueCapacity(1);
            executor.setRejectedExecutionHandler(whenFull);
            return executor;
        }
    }

    static class LateConfigurer implements SchedulingConfigurer {
        final AtomicInteger ticks = new AtomicInteger();

        @Override
        public void configureTasks(ScheduledTaskRegistrar registrar) {
            registrar.setScheduler(Executors.newSingleThreadScheduledExecutor(task -> {
                Thread thread = new Thread(task);
                thread.setDaemon(true);
                return thread;
            }));
            registrar.addFixedDelayTask(ticks::incrementAndGet, Duration.ofMillis(10));
        }
    }

    @EnableScheduling
    static class WithQuartz {
        @Bean
        Scheduler jobs() throws SchedulerException {
            return new StdSchedulerFactory().getScheduler();
        }
    }

    @EnableScheduling
    static class WithJdkClass {
        @Bean
        ScheduledThreadPoolExecutor timer() {
            return new ScheduledThreadPoolExecutor(1);
        }
    }
}
