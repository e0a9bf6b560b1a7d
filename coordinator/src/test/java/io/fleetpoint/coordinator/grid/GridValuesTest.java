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

class GridValuesTest {
    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    private static Optional<byte[]> join(PagedValues pages) {
        return PagedValues.join("v", (gridMap, key) -> (gridMap == GridMap.HEADS ? pages.heads : pages.pages).get(key));
    }

    @Test
    void aValueDecryptsOnlyWholeUnderItsNameAndWithItsSecret() {
        ValueCipher cipher = new ValueCipher(new ClusterSecret("one"));
        byte[] value = "com.acme.Orders.place ".repeat(100).getBytes(ISO_8859_1);
        byte[] encrypted = cipher.encrypt("1/a", value);
        assertThat(cipher.decrypt("1/a", encrypted)).contains(value);
        assertThat(encrypted).hasSizeLessThan(value.length / 10).isNotEqualTo(cipher.encrypt("1/a", value));
        assertThat(cipher.decrypt("2/a", encrypted)).isEmpty();
        assertThat(new ValueCipher(new ClusterSecret("two")).decrypt("1/a", encrypted))
                .isEmpty();
        for (int at = 0; at < encrypted.length; at++) {
            byte[] changed = encrypted.clone();
            changed[at] ^= 1;
            assertThat(cipher.decrypt("1/a", changed)).isEmpty();
            assertThat(cipher.decrypt("1/a", Arrays.copyOf(encrypted, at))).isEmpty();
        }
    }

    @Test
    void aValueOfAnyLengthIsCutToFitAndJoinedAgain() {
        for (int length : List.of(0, 1019, 1020, 1021, 1020 + 8192, 1021 + 8192, PagedValues.MAX_VALUE_BYTES)) {
            PagedValues pages = new PagedValues();
            pages.add("v", noise(length));
            assertThat(join(pages)).contains(noise(length));
            assertThat(pages.heads.values()).allMatch(head -> head.length <= GridMap.HEADS.entryBytes);
            assertThat(pages.pages.values()).allMatch(page -> page.length <= GridMap.PAGES.entryBytes);
        }
    }

    @Test
    void aValueThatIsTooLongOrLacksAPageIsAbsent() {
        PagedValues pages = new PagedValues();
        pages.add("v", noise(PagedValues.MAX_VALUE_BYTES + 1));
        assertThat(join(pages)).isEmpty();
        pages.add("v", noise(30_000));
        pages.pages.remove(pages.pages.keySet().iterator().next());
        assertThat(join(pages)).isEmpty();
        pages.heads.put("v", new byte[] {-1, -1, -1, -1});
        assertThat(join(pages)).isEmpty();
    }

    @Test
    void aFullQueueDropsItsOldest() {
        ReplicationQueue queue = new ReplicationQueue(10);
        queue.add("0", 4, () -> noise(1));
        CompletableFuture<Void> first = queue.drained();
        queue.add("1", 4, () -> noise(1));
        assertThat(first).isNotDone();
        queue.add("2", 4, () -> noise(1));
        assertThat(first).isDone();
        assertThat(queue.drained()).isNotDone();
        assertThat(queue.takeDropped()).isEqualTo(1);
        assertThat(queue.poll().name()).isEqualTo("1");
    }
}
