package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.harness.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExecutorIT extends FleetCase {
    private Fleetpoint agent;
    private Gate gate;

    @BeforeEach
    void makeGate() {
        agent = fleet.agent();
        gate = agent.gate("work");
    }

    @Test
    void aQueuedTaskIsInsideAndMayNestDuringTheDrain() throws Exception {
        List<Runnable> queue = new ArrayList<>();
        CompletableFuture<Optional<String>> header;
        try (Pass submitter = gate.enter()) {
            header = CompletableFuture.supplyAsync(
                    () -> {
                        gate.enter().close();
                        return agent.passHeader();
                    },
                    PassExecutor.wrap(queue::add, gate));
        }
        fleet.assertWorkIsInside("work");
        var draining = fleet.beginPause(gate);
        Fleet.THREADS.execute(queue.get(0));
        assertThat(header.join()).contains("work");
        draining.join().release();
    }

    @Test
    void aTaskFromOutsideTheGateCarriesNothing() {
        Runnable task = () -> {};
        assertThat(PassExecutor.carry(task, List.of(gate))).isSameAs(task);
    }

    @Test
    void aRejectedTaskGivesItsPassBack() {
        List<Runnable> stillReachable = new ArrayList<>();
        Executor full = task -> {
            stillReachable.add(task);
            throw new RejectedExecutionException();
        };
        try (Pass submitter = gate.enter()) {
            assertThatThrownBy(() -> PassExecutor.wrap(full, gate).execute(() -> {}))
                    .isInstanceOf(RejectedExecutionException.class);
        }
        assertThat(agent.gates().get(0).inside()).isZero();
        assertThat(stillReachable).hasSize(1);
    }

    @Test
    void aDroppedTaskGivesItsPassBackOnceItIsCollected() throws Exception {
        try (Pass submitter = gate.enter()) {
            PassExecutor.wrap(dropped -> {}, gate).execute(() -> {});
        }
        Await.until("the pass is closed", () -> {
            System.gc();
            return agent.gates().get(0).inside() == 0;
        });
    }
}
