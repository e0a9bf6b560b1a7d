package io.fleetpoint.agent.internal.recording;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import jdk.jfr.EventType;
import jdk.jfr.ValueDescriptor;

/**
 * Removes all but some types of event from a recording of this JVM, in place and in little memory. JDK 17 has no API
 * for that, and the one in later JDKs parses every event and constant on the host's heap.
 *
 * <p>A file is a row of chunks. A chunk is a header, then events that each begin with their size and type. Two types
 * are structure: the metadata, and the checkpoints, which hold the constants. The header points to the last of each,
 * and every checkpoint to the one before, so those distances change when events go. Anything unexpected is an error:
 * a file that was not understood is never passed on.
 */
public final class RecordingFilter {
    private static final int MAGIC = 0x464c5200;
    private static final int MAJOR_VERSION = 2;
    private static final int HEADER_BYTES = 68;
    private static final int VERSION_AT = 4;
    private static final int SIZE_AT = 8;
    private static final int CHECKPOINT_AT = 16;
    private static final int METADATA_AT = 24;
    private static final long METADATA = 0;
    private static final long CHECKPOINT = 1;

    /** Besides primitives, all that an event written in Java can have. Only such events use pooled strings. */
    private static final Set<String> JAVA_FIELD_TYPES =
            Set.of(PooledStrings.TYPE, "java.lang.Thread", "java.lang.Class", "jdk.types.StackTrace");

    /** For each type that is kept, its fields' types up to the last that may be a pooled string. */
    private final Map<Long, List<String>> kept = new HashMap<>();

    private final long stringType;

    /** {@code types} are all that this JVM has. */
    public RecordingFilter(List<EventType> types, Predicate<EventType> keep) {
        stringType = types.stream()
                .filter(type -> type.getName().equals("jdk.FileRead"))
                .findFirst()
                .orElseThrow()
                .getField("path")
                .getTypeId();
        types.stream().filter(keep).forEach(type -> kept.put(type.getId(), fieldsUpToLastString(type.getFields())));
    }

    private List<String> fieldsUpToLastString(List<ValueDescriptor> fields) {
        List<String> types = new ArrayList<>();
        for (ValueDescriptor field : fields) {
            String type = field.getTypeName();
            // A constant that only wraps a string, such as a collector's name, calls itself a string too.
            boolean wrapped = type.equals(PooledStrings.TYPE) && field.getTypeId() != stringType;
            if (wrapped || field.isArray() || (type.contains(".") && !JAVA_FIELD_TYPES.contains(type))) {
                return List.of();
            }
            types.add(type);
        }
        return types.subList(0, types.lastIndexOf(PooledStrings.TYPE) + 1);
    }

    /** Writing never overtakes reading, since nothing grows. */
    public void rewrite(Path recording) throws IOException {
        try (FileChannel file = FileChannel.open(recording, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long start = 0;
            while (start < file.size()) {
                start += new Chunk(file, start).rewrite();
            }
            file.truncate(file.position());
        }
    }

    static IOException unknown(String what) {
        return new IOException("the recording cannot be cleared of secrets, since its format is not known: " + what);
    }

    private final class Chunk {
        private final FileChannel file;
        private final long start;
        private final RecordingInput in;
        private final OutputStream out;
        private final PooledStrings strings;

        /** From the old offset of each structural event in the chunk to its new one. */
        private final Map<Long, Long> moved = new HashMap<>();

        Chunk(FileChannel file, long start) {
            this.file = file;
            this.start = start;
            in = new RecordingInput(file);
            out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
            strings = new PooledStrings(in);
        }

        /** Writes it at the file's position, and returns its old size. */
        long rewrite() throws IOException {
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
            in.seek(start);
            while (header.hasRemaining()) {
                header.put((byte) in.readByte());
            }
            long size = header.getLong(SIZE_AT);
            if (header.getInt(0) != MAGIC || header.getShort(VERSION_AT) != MAJOR_VERSION || size < HEADER_BYTES) {
                throw unknown("a chunk's header");
            }
            noteStrings(start + size);
            long newStart = file.position();
            file.position(newStart + HEADER_BYTES);
            header.putLong(SIZE_AT, copyEvents(start + size))
                    .putLong(CHECKPOINT_AT, newOffset(header.getLong(CHECKPOINT_AT)))
                    .putLong(METADATA_AT, newOffset(header.getLong(METADATA_AT)))
                    .flip();
            while (header.hasRemaining()) {
                file.write(header, newStart + header.position());
            }
            return size;
        }

        private void noteStrings(long end) throws IOException {
            long at = start + HEADER_BYTES;
            while (at < end) {
                long next = at + sizeOfEvent(at, end);
                strings.noteUses(kept.getOrDefault(in.readNumber(), List.of()));
                if (in.position() > next) {
                    throw unknown("an event's fields");
                }
                at = next;
            }
        }

        /** Returns the chunk's new size. */
        private long copyEvents(long end) throws IOException {
            long written = HEADER_BYTES;
            long at = start + HEADER_BYTES;
            while (at < end) {
                long size = sizeOfEvent(at, end);
                long type = in.readNumber();
                if (type == METADATA || type == CHECKPOINT) {
                    moved.put(at - start, written);
                }
                if (type == CHECKPOINT) {
                    copyCheckpoint(at, at + size, written);
                    written += size;
                } else if (type == METADATA || kept.containsKey(type)) {
                    in.copy(at, at + size, out);
                    written += size;
                }
                at += size;
            }
            out.flush();
            return written;
        }

        private void copyCheckpoint(long at, long end, long newOffset) throws IOException {
            in.readNumber(); // Its time.
            in.readNumber(); // Its duration.
            long copied = at;
            long distanceAt = in.position();
            long distance = in.readNumber();
            long distanceEnd = in.position();
            in.readByte(); // Its kind.
            // The JVM gives the strings a checkpoint of their own.
            boolean hasStrings = in.readNumber() == 1 && in.readNumber() == stringType;
            long poolAt = in.position();
            if (distance != 0) {
                // Both distances are negative, so both take the longest form.
                long newDistance = newOffset(at - start + distance) - newOffset;
                in.copy(at, distanceAt, out);
                for (int i = 0; i < RecordingInput.LONGEST_NUMBER - 1; i++) {
                    out.write((int) (newDistance >>> (7 * i)) | 0x80);
                }
                out.write((int) (newDistance >>> 56));
                copied = distanceEnd;
            }
            if (hasStrings) {
                in.copy(copied, poolAt, out);
                strings.copyUsed(out);
                if (in.position() != end) {
                    throw unknown("a pool of strings");
                }
            } else {
                in.copy(copied, end, out);
            }
        }

        private long sizeOfEvent(long at, long end) throws IOException {
            in.seek(at);
            long size = in.readNumber();
            if (size < 2 || size > end - at) {
                throw unknown("an event's size");
            }
            return size;
        }

        private long newOffset(long oldOffset) throws IOException {
            Long offset = moved.get(oldOffset);
            if (offset == null) {
                throw unknown("the place of a checkpoint");
            }
            return offset;
        }
    }
}
