package io.fleetpoint.coordinator.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file of Ratis's log to find where its intact entries end. The file is a header, entries, and then the zeros that were set aside for more. An entry is its length as
 * a varint, its bytes, and the CRC-32C of both.
 */
final class SegmentScan {
    private static final int HEADER_BYTES = "RaftLog1".length();
    private static final int SECTOR_BYTES = 512;

    /** The tags of an entry's first two fields, its term and its index. */
    private static final int TERM_TAG = 8;

    private static final int INDEX_TAG = 16;

    private final byte[] bytes;
    private final int writtenBytes;
    private int intactBytes = HEADER_BYTES;
    private int entries;

    /** Where an entry says that its parts are. That may be beyond the file. */
    private record Frame(int start, int body, long checksum) {
        long end() {
            return checksum + Integer.BYTES;
        }
    }

    SegmentScan(Path file) throws IOException {
        bytes = Files.readAllBytes(file);
        int written = bytes.length;
        while (written > 0 && bytes[written - 1] == 0) {
            written--;
        }
        writtenBytes = written;
        for (Frame next = frameAt(intactBytes); next != null && isIntact(next); next = frameAt(intactBytes)) {
            intactBytes = (int) next.end();
            entries++;
        }
    }

    /** How many entries come before the end, or before any damage. */
    int entries() {
        return entries;
    }

    /** Where those entries end. */
    int intactBytes() {
        return intactBytes;
    }

    boolean isDamaged() {
        return writtenBytes > intactBytes;
    }

    /** Whether the damaged entry lacks bytes as a write that was cut short does, rather than having wrong ones. */
    boolean damageLooksLikeUnfinishedWrite() {
        Frame frame = frameAt(intactBytes);
        if (frame == null) {
            return bytes[intactBytes] == 0 ? hasBlankSector(intactBytes + 1L) : writtenBytes - intactBytes < 5;
        }
        if (writtenBytes <= frame.checksum()) {
            return true;
        }
        if (writtenBytes < frame.end()) {
            ByteBuffer expected = ByteBuffer.allocate(Integer.BYTES).putInt(0, checksumOf(frame));
            int begun = (int) (writtenBytes - frame.checksum());
            return expected.limit(begun).equals(ByteBuffer.wrap(bytes, (int) frame.checksum(), begun));
        }
        return hasBlankSector(frame.end());
    }

    /** A disk may write a request's sectors in any order, and one that it missed still has its zeros. */
    private boolean hasBlankSector(long end) {
        for (int at = intactBytes; at < end; ) {
            int sectorEnd = Math.min(bytes.length, (at / SECTOR_BYTES + 1) * SECTOR_BYTES);
            while (at < sectorEnd && bytes[at] == 0) {
                at++;
            }
            if (at == sectorEnd) {
                return true;
            }
            at = sectorEnd;
        }
        return false;
    }

    /** The intact entries beyond the damage, wherever they start. */
    List<LogEntryProto> entriesAfterDamage() throws IOException {
        List<LogEntryProto> found = new ArrayList<>();
        for (int at = intactBytes + 1; at < writtenBytes; at++) {
            Frame frame = frameAt(at);
            if (frame != null && startsLikeAnEntry(frame) && isIntact(frame)) {
                found.add(LogEntryProto.parseFrom(
                        ByteBuffer.wrap(bytes, frame.body(), (int) frame.checksum() - frame.body())));
                at = (int) frame.end() - 1;
            }
        }
        return found;
    }

    /** A cheap test that saves computing a checksum at nearly every offset. */
    private boolean startsLikeAnEntry(Frame frame) {
        if (frame.end() > bytes.length || bytes[frame.body()] != TERM_TAG) {
            return false;
        }
        int at = frame.body() + 1;
        while (at < frame.checksum() && bytes[at] < 0) {
            at++;
        }
        return bytes[at + 1] == INDEX_TAG;
    }

    /** Null where no length can be read. */
    private @Nullable Frame frameAt(int start) {
        if (start >= writtenBytes) {
            return null;
        }
        try {
            CodedInputStream in = CodedInputStream.newInstance(bytes, start, bytes.length - start);
            int length = in.readRawVarint32();
            int body = start + in.getTotalBytesRead();
            return length <= 0 ? null : new Frame(start, body, (long) body + length);
        } catch (IOException noVarint) {
            return null;
        }
    }

    private boolean isIntact(Frame frame) {
        return frame.end() <= bytes.length
                && ByteBuffer.wrap(bytes).getInt((int) frame.checksum()) == checksumOf(frame);
    }

    private int checksumOf(Frame frame) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, frame.start(), (int) frame.checksum() - frame.start());
        return (int) checksum.getValue();
    }
}
