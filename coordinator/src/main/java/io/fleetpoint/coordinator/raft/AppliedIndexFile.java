package io.fleetpoint.coordinator.raft;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the index of the last entry that this node applied. A log that has lost its last entries looks whole, so
 * {@link LogTailRecovery} compares it with this index.
 *
 * <p>The file is never forced to the disk, so no commit waits for it. An entry is forced before it is applied, so a
 * power cut can leave this index behind the log, but never ahead of it.
 */
final class AppliedIndexFile implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(AppliedIndexFile.class);

    /** The index, and its complement as a check. */
    private static final int BYTES = 2 * Long.BYTES;

    /** Not a channel, which an interrupt would close. */
    private final RandomAccessFile file;

    private long index = -1;

    AppliedIndexFile(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
    }

    /** Empty in a new directory, in one of format version 1, and if this file is damaged. */
    synchronized OptionalLong read() throws IOException {
        if (file.length() != BYTES) {
            return OptionalLong.empty();
        }
        file.seek(0);
        long stored = file.readLong();
        if (stored != ~file.readLong()) {
            return OptionalLong.empty();
        }
        index = stored;
        return OptionalLong.of(stored);
    }

    synchronized void advance(long applied) {
        if (applied <= index) {
            return;
        }
        index = applied;
        try {
            file.seek(0);
            file.write(ByteBuffer.allocate(BYTES)
                    .putLong(applied)
                    .putLong(~applied)
                    .array());
        } catch (IOException e) {
            LOG.debug("The applied index was not stored; the earlier one is still a valid lower bound", e);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        file.close();
    }
}
