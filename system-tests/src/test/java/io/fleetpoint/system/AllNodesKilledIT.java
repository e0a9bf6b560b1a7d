package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("real-parts")
class AllNodesKilledIT {
    private static final int CALLERS = 8;
    private static final int ACCEPTED_A_ROUND = 150;

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    /** The operation's id for each token whose request was accepted. */
    private final Map<String, String> accepted = new ConcurrentHashMap<>();

    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();

    @Test
    void noAcceptedOperationIsLostOrRunsTwice() throws Exception {
        CoordinatorCluster cluster = CoordinatorCluster.start(workspace, 3);
        List<Worker> workers = List.of(
                Worker.launch(workspace, cluster, "bank-1", "actions"),
                Worker.launch(workspace, cluster, "bank-2", "actions"));
        for (int round = 1; round <= 2; round++) {
            cluster.nodes().forEach(CoordinatorProcess::awaitReady);
            workers.forEach(Worker::awaitJoined);
            killUnderLoad(cluster, round);
            cluster.launch();
        }
        cluster.nodes().forEach(CoordinatorProcess::awaitReady);
        RestClient rest = cluster.leader().rest();

        // A retry finds the operation if it was committed, and starts it if it was not.
        unanswered.forEach(token -> accepted.put(
                token,
                until("a retry", () -> submit(rest, token), answer -> answer.status() < 300)
                        .text("id")));
        assertThat(accepted.values()).doesNotHaveDuplicates();
        Map<String, JsonNode> ended = new TreeMap<>();
        accepted.forEach((token, id) -> ended.put(token, rest.awaitEnd(id)));

        List<List<String>> notes =
                List.of(workers.get(0).notes(), workers.get(1).notes());
        ended.forEach((token, operation) -> {
            assertThat(operation.at("/params/token").asText()).isEqualTo(token);
            assertThat(Json.text(operation, "state")).as("%s", operation).isEqualTo("succeeded");
            List<String> runs = notes.stream()
                    .flatMap(List::stream)
                    .filter(note -> note.startsWith(token + "/"))
                    .toList();
            assertThat(runs).containsExactlyInAnyOrder(token + "/1", token + (hasParts(token) ? "/2" : "/1"));
        });
        notes.forEach(own -> assertThat(own).doesNotHaveDuplicates());
    }

    private void killUnderLoad(CoordinatorCluster cluster, int round) throws Exception {
        int enough = accepted.size() + ACCEPTED_A_ROUND;
        ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
        for (int i = 0; i < CALLERS; i++) {
            RestClient rest = cluster.nodes().get(i % 3).rest();
            String caller = "r" + round + "c" + i + "n";
            callers.execute(() -> submitUntilRefused(rest, caller));
        }
        until("accepted operations", () -> accepted.size() >= enough);
        cluster.nodes().parallelStream().forEach(node -> node.process().kill());
        callers.shutdown();
        assertThat(callers.awaitTermination(Await.LIMIT.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
    }

    private void submitUntilRefused(RestClient rest, String caller) {
        for (int n = 0; ; n++) {
            String token = caller + n;
            unanswered.add(token);
            try {
                RestResponse answer = submit(rest, token);
                if (answer.status() < 300) {
                    accepted.put(token, answer.text("id"));
                    unanswered.remove(token);
                }
            } catch (CompletionException killed) {
                return;
            }
        }
    }

    private static boolean hasParts(String token) {
        return token.endsWith("0");
    }

    private static RestResponse submit(RestClient rest, String token) {
        Map<String, String> params = new HashMap<>(Map.of("name", "note", "token", token));
        if (hasParts(token)) {
            params.put("parts", "2");
        }
        String body = Json.write(Map.of("type", "action", "selector", "app=bank", "params", params));
        return rest.send("POST", "/v1/operations", body, "Idempotency-Key", token)
                .join();
    }
}
