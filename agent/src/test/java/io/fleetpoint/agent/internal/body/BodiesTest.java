package io.fleetpoint.agent.internal.body;

import static io.fleetpoint.agent.internal.protocol.JobFixture.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.internal.gate.Gates;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.agent.internal.scratch.Scratch;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class BodiesTest {
    private final Bodies bodies = new Bodies(Map.of(), Set.of(), new Scratch(Path.of("target")), Gates.inert());

    @Test
    void gcCollectsUnlessAFullCollectionBeganAfterTheRequest() {
        // The rule compares the collection's start with the request, so this one predates the JVM.
        long longAgo = System.nanoTime() - TimeUnit.DAYS.toNanos(1);
        for (int fresh = 0; fresh < 2; fresh++) {
            long before = collections();
            Result result = bodies.run(job("gc", Map.of(), System.nanoTime()));
            assertThat(result.outcome()).isEqualTo(Result.Outcome.SUCCEEDED);
            assertThat(collections()).isGreaterThan(before);
        }
        assertThat(bodies.run(job("gc", Map.of(), longAgo)).outcome()).isEqualTo(Result.Outcome.SKIPPED);
    }

    @Test
    void anActionGetsItsOwnParametersAndAnswers() {
        bodies.actions()
                .register(
                        "echo",
                        call -> call.operationId() + " " + call.params() + " " + call.part() + "/" + call.parts());
        Result result = bodies.run(job("action", Map.of("name", "echo", "region", "eu"), 0));
        assertThat(result.outcome()).isEqualTo(Result.Outcome.SUCCEEDED);
        assertThat(result.message()).isEqualTo("7 {region=eu} 1/1");
    }

    @Test
    void whatCannotRunFailsAndSaysWhy() {
        bodies.actions().register("deep", call -> {
            throw new StackOverflowError("too deep");
        });
        assertThat(bodies.run(job("action", Map.of("name", "deep"), 0)))
                .isEqualTo(Result.failed("java.lang.StackOverflowError: too deep"));
        assertThat(bodies.run(job("action", Map.of("name", "depe"), 0)).message())
                .contains("no action 'depe'", "it has: deep");
        assertThat(bodies.run(job("teleport", Map.of(), 0)).message()).contains("'teleport'", "upgrade");
        assertThatThrownBy(() -> bodies.actions().register("deep", call -> null))
                .hasMessageContaining("already");
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
