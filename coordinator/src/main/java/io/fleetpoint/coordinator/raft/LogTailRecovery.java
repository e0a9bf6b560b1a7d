package io.fleetpoint.coordinator.raft;

import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks and repairs the end of the log before Ratis opens it. Ratis gets two cases wrong: it refuses to start on half
 * an entry followed by zeros, which a power cut leaves, and it accepts a log whose last entries are missing altogether.
 */
final class LogTailRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(LogTailRecovery.class);
    private static final Pattern NAME = Pattern.compile("log_(?:(inprogress)_)?(\\d{1,18})(?:-\\d+)?");

    private record SegmentFile(Path path, long firstIndex, boolean open) {}

    private LogTailRecovery() {}

    /**
     * Drops a write that was never finished, and so never acknowledged. Throws, and changes nothing, if anything else is
     * wrong with the log's end.
     *
     * @param applied the last entry that this node is known to have acted on
     */
    static void recover(Path directory, OptionalLong applied, long snapshotIndex) throws IOException {
        long requiredIndex = applied.orElse(-1) > snapshotIndex ? applied.getAsLong() : -1;
        for (SegmentFile file : newestFirst(directory)) {
            SegmentScan segment = new SegmentScan(file.path());
            long next = file.firstIndex() + segment.entries();
            if (next <= requiredIndex) {
                throw damaged(file.path(), "entry " + next + " was acknowledged, and is missing or unreadable");
            }
            if (segment.isDamaged()) {
                if (!file.open() || !isUnfinishedWrite(segment, next, applied.isPresent())) {
                    throw damaged(file.path(), "entry " + next + " is unreadable, and may have been acknowledged");
                }
                truncate(file.path(), segment.intactBytes());
                LOG.warn("Dropped entry {} from the log's end: it was half written, and never acknowledged", next);
            }
            if (segment.entries() > 0) {
                return;
            }
        }
        if (requiredIndex >= 0) {
            throw damaged(directory, "entry " + requiredIndex + " was acknowledged, and its file is missing");
        }
    }

    /**
 * Intact entries after the damage may belong to the same unfinished write, since a disk writes sectors in any order.
 * That is assumed only if the applied index is known, and none of them says that the damaged entry was committed.
 */
    private static boolean isUnfinishedWrite(SegmentScan segment, long index, boolean appliedIndexKnown) throws IOException {
        return segment.damageLooksLikeUnfinishedWrite()
                && segment.entriesAfterDamage().stream()
                        .allMatch(later -> appliedIndexKnown
                                && !(later.hasMetadataEntry()
                                        && later.getMetadataEntry().getCommitIndex() >= index));
    }

    private static List<SegmentFile> newestFirst(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.flatMap(path -> {
                        Matcher name = NAME.matcher(path.getFileName().toString());
                        return name.matches()
                                ? Stream.of(new SegmentFile(path, Long.parseLong(name.group(2)), name.group(1) != null))
                                : Stream.empty();
                    })
                    .sorted(Comparator.comparingLong(SegmentFile::firstIndex).reversed())
                    .toList();
        }
    }

    private static void truncate(Path file, long size) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(size).force(true);
        }
    }

    private static IOException damaged(Path where, String what) {
        return new IOException("the log is damaged: in "
                + Text.oneLine(where.getFileName().toString()) + ", " + what
                + "; move the data directory aside and start on an empty one, then in a cluster run"
                + " 'fleetpoint cluster replace' for this node");
    }
}
