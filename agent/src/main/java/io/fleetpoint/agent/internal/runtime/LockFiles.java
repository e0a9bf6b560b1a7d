package io.fleetpoint.agent.internal.runtime;

import io.fleetpoint.agent.internal.protocol.HostLocks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a process has died, when it had no time to say goodbye. Each JVM locks a file with a secret in it, and
 * the kernel frees the lock when the process dies. An agent that later gets that lock quotes the secret to the leader.
 *
 * <p>There is a file in each of two folders: a pod keeps {@code /dev/shm} when a container restarts, and a lone
 * container keeps its temporary folder. Only the same user can read them.
 */
final class LockFiles {
    private static final String PREFIX = "fleetpoint-";
    private static final String SUFFIX = ".lock";
    private static final int SECRET_CHARS = 36;
    private static final int MAX_FREED = 256;
    private static final int MOST_FILES_LISTED = 50_000;

    /** One scan serves all of a JVM's agents and all of their redials for this long, since each must say hello promptly. */
    private static final long FRESH_NANOS = 10_000_000_000L;

    private record Found(Path file, String secret, boolean free, long modifiedMillis) {}

    private final List<Path> folders;

    /** Closing any handle on a file frees all of a process's locks on it, so its own files must never be opened. */
    private final String ownPrefix;

    private final Map<Path, FileChannel> held = new HashMap<>();
    private final Set<Object> users = new HashSet<>();
    private String secret = "";
    private boolean stillNeeded;
    private List<Found> freed = new ArrayList<>();
    private @Nullable Long scannedNanos;

    LockFiles(List<Path> folders, String process) {
        this.folders = folders;
        this.ownPrefix = PREFIX + process + "-";
    }

    static LockFiles ofThisProcess() {
        ProcessHandle self = ProcessHandle.current();
        // A restarted container has the same process id.
        long startedMillis =
                self.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
        return new LockFiles(
                Stream.of("/dev/shm", System.getProperty("java.io.tmpdir"))
                        .map(Path::of)
                        .distinct()
                        .toList(),
                self.pid() + "." + startedMillis);
    }

    /** Locks this process's files for as long as the user needs them, and looks for the freed ones of others. */
    synchronized HostLocks survey(Object user) {
        if (users.add(user) && held.isEmpty()) {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            secret = new UUID(random.nextLong(), random.nextLong() ^ System.nanoTime()).toString();
            folders.forEach(this::lockIn);
        }
        if (scannedNanos == null || System.nanoTime() - scannedNanos >= FRESH_NANOS) {
            List<Found> all = scan();
            int kept = Math.min(all.size(), MAX_FREED * folders.size());
            all.subList(kept, all.size()).forEach(oldest -> delete(oldest.file()));
            freed = new ArrayList<>(all.subList(0, kept));
            scannedNanos = System.nanoTime();
        }
        return new HostLocks(
                held.isEmpty() ? "" : secret,
                freed.stream().map(Found::secret).distinct().toList());
    }

    synchronized void discard(List<String> secrets) {
        freed.stream().filter(lock -> secrets.contains(lock.secret())).forEach(lock -> delete(lock.file()));
        freed.removeIf(lock -> secrets.contains(lock.secret()));
    }

    /**
     * The user does no more work. Once none does, the locks are freed.
     *
     * @param mayBeOnARoster whether the files must stay, as proof
     */
    synchronized void release(Object user, boolean mayBeOnARoster) {
        if (!users.remove(user)) {
            return;
        }
        stillNeeded |= mayBeOnARoster;
        if (users.isEmpty()) {
            held.forEach(this::free);
            held.clear();
            stillNeeded = false;
        }
    }

    /** The secret is written only under the lock, so a file that is found free too early proves nothing. */
    private void lockIn(Path folder) {
        try {
            Path file = folder.resolve(
                    ownPrefix + Long.toHexString(ThreadLocalRandom.current().nextLong()) + SUFFIX);
            FileChannel channel = FileChannel.open(
                    file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), ownerOnly(folder));
            try {
                channel.lock();
                channel.write(StandardCharsets.US_ASCII.encode(secret));
                held.put(file, channel);
            } finally {
                if (!held.containsKey(file)) {
                    delete(file);
                    channel.close();
                }
            }
        } catch (IOException | RuntimeException unusableFolder) {
            // The other folder may do. With neither, a kill leaves this agent lost.
        }
    }

    private static FileAttribute<?>[] ownerOnly(Path folder) {
        return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                }
                : new FileAttribute<?>[0];
    }

    /**
     * The freed files, the newest first. A host that opens one of its own files, as a scan of its temporary folder would, frees that
     * lock; so a secret counts only if none of its files is still locked.
     */
    private List<Found> scan() {
        List<Found> found = new ArrayList<>();
        for (Path folder : folders) {
            try (Stream<Path> files = Files.list(folder)) {
                files.limit(MOST_FILES_LISTED)
                        .filter(this::isAnothersLock)
                        .forEach(file -> read(file).ifPresent(found::add));
            } catch (IOException | RuntimeException unusableFolder) {
                // It proves nothing.
            }
        }
        Set<String> alive =
                found.stream().filter(lock -> !lock.free()).map(Found::secret).collect(Collectors.toSet());
        return found.stream()
                .filter(lock -> !alive.contains(lock.secret()))
                .sorted(Comparator.comparingLong(Found::modifiedMillis).reversed())
                .toList();
    }

    private boolean isAnothersLock(Path file) {
        String name = file.getFileName().toString();
        return name.startsWith(PREFIX)
                && name.endsWith(SUFFIX)
                && !name.startsWith(ownPrefix)
                && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS);
    }

    private static Optional<Found> read(Path file) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
            ByteBuffer secret = ByteBuffer.allocate(SECRET_CHARS);
            // The secret first: it is written under the lock, so a lock that is free after that has been given up.
            if (channel.read(secret) != SECRET_CHARS) {
                return Optional.empty();
            }
            boolean free = channel.tryLock(0, Long.MAX_VALUE, true) != null;
            return Optional.of(new Found(
                    file,
                    new String(secret.array(), StandardCharsets.US_ASCII),
                    free,
                    Files.getLastModifiedTime(file).toMillis()));
        } catch (IOException | RuntimeException anotherUsersOrGone) {
            return Optional.empty();
        }
    }

    private void free(Path file, FileChannel channel) {
        if (!stillNeeded) {
            delete(file);
        }
        try {
            channel.close();
        } catch (IOException e) {
            // The lock ends with the process.
        }
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            // It is looked at again by the next agent.
        }
    }
}
