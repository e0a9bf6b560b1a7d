package io.fleetpoint.coordinator.grid;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Values cut to the sizes that {@link GridMap#HEADS} and {@link GridMap#PAGES} take. A head starts with its value's length. */
final class PagedValues {
    static final int MAX_VALUE_BYTES = 2 << 20;

    private static final int IN_HEAD = GridMap.HEADS.entryBytes - Integer.BYTES;
    private static final int IN_PAGE = GridMap.PAGES.entryBytes;

    final Map<String, byte[]> heads = new HashMap<>();
    final Map<String, byte[]> pages = new HashMap<>();
    private long bytes;

    interface Source {
        byte @Nullable [] get(GridMap gridMap, String key);
    }

    /** Leaves out a value that is too long. */
    void add(String name, byte[] value) {
        if (value.length > MAX_VALUE_BYTES) {
            return;
        }
        int first = Math.min(IN_HEAD, value.length);
        heads.put(
                name,
                ByteBuffer.allocate(Integer.BYTES + first)
                        .putInt(value.length)
                        .put(value, 0, first)
                        .array());
        for (int at = first; at < value.length; at += IN_PAGE) {
            pages.put(name + "@" + at, Arrays.copyOfRange(value, at, Math.min(value.length, at + IN_PAGE)));
        }
        bytes += value.length;
    }

    long bytes() {
        return bytes;
    }

    /** Empty if a part is missing or of the wrong size. What the parts hold is for the {@link ValueCipher} to judge. */
    static Optional<byte[]> join(String name, Source source) {
        byte[] head = source.get(GridMap.HEADS, name);
        if (head == null || head.length < Integer.BYTES) {
            return Optional.empty();
        }
        ByteBuffer start = ByteBuffer.wrap(head);
        int length = start.getInt();
        if (length > MAX_VALUE_BYTES || start.remaining() != Math.min(IN_HEAD, length)) {
            return Optional.empty();
        }
        ByteBuffer value = ByteBuffer.allocate(length).put(start);
        while (value.hasRemaining()) {
            byte[] page = source.get(GridMap.PAGES, name + "@" + value.position());
            if (page == null || page.length != Math.min(IN_PAGE, value.remaining())) {
                return Optional.empty();
            }
            value.put(page);
        }
        return Optional.of(value.array());
    }
}
