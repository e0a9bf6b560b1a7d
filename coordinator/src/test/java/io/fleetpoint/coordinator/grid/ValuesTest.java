package io.fleetpoint.coordinator.grid;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.peers.ClusterSecret;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ValuesTest {
    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    private static Optional<byte[]> join(Pages pages) {
        return Pages.join("v", (area, key) -> (area == Area.HEADS ? pages.heads : pages.pages).get(key));
    }

    @Test
    void aSealedValueOpensOnlyWholeUnderItsNameAndWithItsSecret() {
        Seal seal = new Seal(new ClusterSecret("one"));
        byte[] value = "com.acme.Orders.place ".repeat(100).getBytes(ISO_8859_1);
        byte[] sealed = seal.close("1/a", value);
        assertThat(seal.open("1/a", sealed)).contains(value);
        assertThat(sealed).hasSizeLessThan(value.length / 10).isNotEqualTo(seal.close("1/a", value));
        assertThat(seal.open("2/a", sealed)).isEmpty();
        assertThat(new Seal(new ClusterSecret("two")).open("1/a", sealed)).isEmpty();
        for (int at = 0; at < sealed.length; at++) {
            byte[] changed = sealed.clone();
            changed[at] ^= 1;
            assertThat(seal.open("1/a", changed)).isEmpty();
            assertThat(seal.open("1/a", Arrays.copyOf(sealed, at))).isEmpty();
        }
    }

    @Test
    void aValueOfAnyLengthIsCutToFitAndJoinedAgain() {
        for (int length : List.of(0, 1019, 1020, 1021, 1020 + 8192, 1021 + 8192, Pages.MAX_VALUE_BYTES)) {
            Pages pages = new Pages();
            pages.add("v", noise(length));
            assertThat(join(pages)).contains(noise(length));
            assertThat(pages.heads.values()).allMatch(head -> head.length <= Area.HEADS.entryBytes);
            assertThat(pages.pages.values()).allMatch(page -> page.length <= Area.PAGES.entryBytes);
        }
    }

    @Test
    void aValueThatIsTooLongOrLacksAPageIsAbsent() {
        Pages pages = new Pages();
        pages.add("v", noise(Pages.MAX_VALUE_BYTES + 1));
        assertThat(join(pages)).isEmpty();
        pages.add("v", noise(30_000));
        pages.pages.remove(pages.pages.keySet().iterator().next());
        assertThat(join(pages)).isEmpty();
        pages.heads.put("v", new byte[] {-1, -1, -1, -1});
        assertThat(join(pages)).isEmpty();
    }

    @Test
    void aFullBacklogDropsItsOldest() {
        Backlog backlog = new Backlog(10);
        backlog.add("0", 4, () -> noise(1));
        CompletableFuture<Void> first = backlog.drained();
        backlog.add("1", 4, () -> noise(1));
        assertThat(first).isNotDone();
        backlog.add("2", 4, () -> noise(1));
        assertThat(first).isDone();
        assertThat(backlog.drained()).isNotDone();
        assertThat(backlog.takeShed()).isEqualTo(1);
        assertThat(backlog.poll().name()).isEqualTo("1");
    }
}
