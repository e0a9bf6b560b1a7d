package io.fleetpoint.coordinator.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.api.Outcome;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.grid.Replicas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultStoreTest {
    static final Report REPORT = new Report(
            List.of(new Report.AgentResult(
                    "a", "i", null, Outcome.SUCCEEDED, null, Map.of("freed", 7L, "ran", true), "n", null)),
            List.of(),
            List.of(),
            List.of());

    @TempDir
    Path root;

    static void upload(ResultStore store, long operationId, int bytes) throws IOException {
        ResultStore.Draft draft = store.reserve(operationId, bytes, 1);
        Files.write(draft.file(), new byte[bytes]);
        store.publish(draft, "i");
        store.release(draft);
    }

    @Test
    void aReportIsFoundOnlyUnderItsTermAndUntilItIsRetired() throws IOException {
        try (ResultStore store = new ResultStore(root, RetentionLimits.DEFAULT, Replicas.NONE)) {
            store.keep(5, 1, REPORT).join();
            assertThat(store.report(5, 1)).isCompletedWithValue(Optional.of(REPORT));
            assertThat(store.report(5, 2).join()).isEmpty();
        }
        try (ResultStore store = new ResultStore(root, RetentionLimits.DEFAULT, Replicas.NONE)) {
            assertThat(store.report(5, 1).join()).contains(REPORT);
            store.retire(5);
            assertThat(store.report(5, 1).join()).isEmpty();
            assertThat(root.resolve("5")).doesNotExist();
        }
    }

    @Test
    void aReportIsInItsFileByTheTimeThatItMayBeAnswered() throws IOException {
        try (ResultStore store = new ResultStore(root, RetentionLimits.DEFAULT, Replicas.NONE)) {
            for (long id = 1; id <= 20; id++) {
                var unused = store.keep(id, 1, REPORT);
            }
            assertThat(store.whyUnsaved(20, 1).join()).isEmpty();
            assertThat(root.resolve("20/report-1.json")).content().contains("succeeded");
        }
    }

    @Test
    void theOldestResultsMakeRoomAndOneThatCannotFitIsRefused() throws IOException {
        try (ResultStore store = new ResultStore(root, new RetentionLimits(Duration.ofDays(1), 250), Replicas.NONE)) {
            for (long id = 9; id <= 11; id++) {
                upload(store, id, 100);
            }
            assertThatThrownBy(() -> store.reserve(12, 251, 1))
                    .isInstanceOfSatisfying(
                            ProblemException.class,
                            e -> assertThat(e.problem().status()).isEqualTo(507));
        }
        assertThat(root.toFile().list()).containsExactlyInAnyOrder("incoming", "10", "11");
    }

    @Test
    void unfinishedUploadsGoAtTheNextStartAndOldResultsOnceTheirOperationHasEnded() throws IOException {
        try (ResultStore store = new ResultStore(root, RetentionLimits.DEFAULT, Replicas.NONE)) {
            upload(store, 1, 10);
            upload(store, 2, 10);
            Files.createFile(store.reserve(3, 10, 1).file());
        }
        Files.setLastModifiedTime(root.resolve("1"), FileTime.from(Instant.now().minus(Duration.ofDays(8))));
        try (ResultStore store = new ResultStore(root, RetentionLimits.DEFAULT, Replicas.NONE)) {
            store.setRunning(1, true);
            store.expire();
            assertThat(store.written(ResultFile.payload(1, "i")).join()).isPresent();
            store.setRunning(1, false);
            store.expire();
            await().until(() -> Files.notExists(root.resolve("1")));
            assertThat(store.open(ResultFile.payload(2, "i")).orElseThrow()).hasBinaryContent(new byte[10]);
            assertThat(root.resolve("incoming")).isEmptyDirectory();
        }
    }
}
