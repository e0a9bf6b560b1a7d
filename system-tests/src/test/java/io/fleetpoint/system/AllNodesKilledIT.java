package io.fleetpoint.system;

import static io.fleetpoint.system.harness.Patience.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.system.harness.Answer;
import io.fleetpoint.system.harness.Cluster;
import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Json;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Patience;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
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
    static final Lab lab = new Lab();

    /** The operation's id for each token whose request was accepted. */
    private final Map<String, String> accepted = new ConcurrentHashMap<>();

    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();

    @Test
    void noAcceptedOperationIsLostOrRunsTwice() throws Exception {
        Cluster cluster = Cluster.start(lab, 3);
        List<Worker> workers = List.of(
                Worker.launch(lab, cluster, "bank-1", "actions"), Worker.launch(lab, cluster, "bank-2", "actions"));
        for (int round = 1; round <= 2; round++) {
            cluster.nodes().forEach(Coordinator::awaitReady);
            workers.forEach(Worker::awaitJoined);
            killUnderLoad(cluster, round);
            cluster.launch();
        }
        cluster.nodes().forEach(Coordinator::awaitReady);
        Rest rest = cluster.leader().rest();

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

    private void killUnderLoad(Cluster cluster, int round) throws Exception {
        int enough = accepted.size() + ACCEPTED_A_ROUND;
        ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
        for (int i = 0; i < CALLERS; i++) {
            Rest rest = cluster.nodes().get(i % 3).rest();
            String caller = "r" + round + "c" + i + "n";
            callers.execute(() -> submitUntilRefused(rest, caller));
        }
        until("accepted operations", () -> accepted.size() >= enough);
        cluster.nodes().parallelStream().forEach(node -> node.process().kill());
        callers.shutdown();
        assertThat(callers.awaitTermination(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
    }

    private void submitUntilRefused(Rest rest, String caller) {
        for (int n = 0; ; n++) {
            String token = caller + n;
            unanswered.add(token);
            try {
                Answer answer = submit(rest, token);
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

    private static Answer submit(Rest rest, String token) {
        Map<String, String> params = new HashMap<>(Map.of("name", "note", "token", token));
        if (hasParts(token)) {
            params.put("parts", "2");
        }
        String body = Json.write(Map.of("type", "action", "selector", "app=bank", "params", params));
        return rest.send("POST", "/v1/operations", body, "Idempotency-Key", token)
                .join();
    }
}
