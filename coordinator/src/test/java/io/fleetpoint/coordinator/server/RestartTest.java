package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.coordinator.raft.SnapshotPolicy;
import io.fleetpoint.proto.link.ToAgent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
    private static final String PAUSE = "{'selector':'*','gates':['work'],'lease':'1m'}";

    @TempDir
    Path directory;

    @Test
    void aRestartKeepsReceiptsTakesUpAnOpenHoldAndCountsNothingTwice() {
        String ended;
        String open;
        JsonNode receipt;
        try (TestServer first = new TestServer(directory);
                FakeAgent agent = FakeAgent.join(first, "a")) {
            ended = first.post("/v1/pauses", PAUSE).expect(201).at("/id");
            receipt = first.post("/v1/pauses/" + ended + "/release", "")
                    .expect(200)
                    .json();
            open = first.post("/v1/pauses", PAUSE).expect(201).at("/id");

            assertThat(agent.closed).isNotDone();
            assertThat(first.get("/metrics").text().lines())
                    .contains(
                            "fleetpoint_leader 1.0",
                            "fleetpoint_term 1.0",
                            "fleetpoint_agents{state=\"connected\"} 1.0",
                            "fleetpoint_queue_depth 0.0",
                            "fleetpoint_queue_oldest_seconds 0.0",
                            "fleetpoint_requests_merged_total 0.0",
                            "fleetpoint_operations_total{state=\"succeeded\",type=\"pause\"} 1.0",
                            "fleetpoint_pauses_total{verdict=\"intact\"} 1.0",
                            "fleetpoint_reaching_seconds_count{type=\"pause\"} 1",
                            "fleetpoint_stopped_seconds_bucket{type=\"pause\",le=\"+Inf\"} 1",
                            "fleetpoint_gate_waiting{app=\"bank\",gate=\"work\"} 3.0",
                            "fleetpoint_gate_refused_total{app=\"bank\",gate=\"work\"} 0.0",
                            "fleetpoint_gate_oldest_pass_seconds{app=\"bank\",gate=\"work\"} 0.0");
        }
        try (TestServer second = new TestServer(directory);
                FakeAgent agent = FakeAgent.join(second, "a")) {
            assertThat(second.get("/metrics").text().lines())
                    .contains("fleetpoint_pauses_total{verdict=\"intact\"} 0.0", "fleetpoint_term 2.0");
            assertThat(second.post("/v1/pauses/" + ended + "/release", "").json())
                    .isEqualTo(receipt);
            second.post("/v1/pauses/" + open + "/renew", "").expect(200);
            assertThat(second.post("/v1/pauses/" + open + "/release", "").at("/verdict"))
                    .isEqualTo("intact");
            assertThat(agent.heard).anyMatch(ToAgent::hasResume);
        }
    }

    @Test
    void aSnapshotAndTheLogAfterItGiveTheSameHistory() throws IOException {
        JsonNode history;
        try (TestServer first = new TestServer(directory, new SnapshotPolicy(16, Long.MAX_VALUE))) {
            for (int i = 0; i < 25; i++) {
                first.post("/v1/operations?wait=20s", "{'type':'thread-dump','reason':'number " + i + "'}")
                        .expect(200);
            }
            history = first.get("/v1/operations").json();
        }
        assertThat(history.get("operations")).hasSize(25);
        assertThat(snapshots()).hasSizeBetween(1, 2);
        try (TestServer second = new TestServer(directory)) {
            assertThat(second.get("/v1/operations").json()).isEqualTo(history);
        }

        for (Path snapshot : snapshots()) {
            Files.write(snapshot, new byte[] {8, 1}, StandardOpenOption.APPEND);
        }
        assertThatThrownBy(() -> new TestServer(directory))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("does not match its checksum");
    }

    private List<Path> snapshots() throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.getFileName().toString().matches("snapshot\\.\\d+_\\d+"))
                    .toList();
        }
    }
}
