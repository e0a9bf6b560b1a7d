package io.fleetpoint.coordinator.raft;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import io.fleetpoint.coordinator.disk.DurableFiles;
import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.Snapshot;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.io.MD5Hash;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Hands Ratis's entries and elections to the listener. One Ratis thread applies entries and takes
 * snapshots, so a snapshot asked for here follows exactly the entries before it.
 */
final class RatisStateMachine extends BaseStateMachine {
    static final Message SKIPPED = Message.valueOf("skipped");

    private static final long SNAPSHOT_WAIT_SECONDS = 60;

    private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();

    /** Keeps a snapshot from being written once Ratis has paused this machine to install the leader's snapshot. */
    private final Object snapshotFilesLock = new Object();

    private final ReplicatedLog.Listener listener;
    private final long snapshotBytes;
    private final Runnable requestSnapshot;
    private volatile @Nullable AppliedIndexFile appliedIndex;
    private long bytesSinceSnapshot;
    private volatile long configurationTerm;
    private volatile boolean shutdownExpected;

    RatisStateMachine(ReplicatedLog.Listener listener, long snapshotBytes, Runnable requestSnapshot) {
        this.listener = listener;
        this.snapshotBytes = snapshotBytes;
        this.requestSnapshot = requestSnapshot;
    }

    void expectShutdown() {
        shutdownExpected = true;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage) throws IOException {
        super.initialize(server, group, raftStorage);
        // What is left of snapshots whose transfer was cut short.
        FileUtils.deleteFully(raftStorage.getStorageDir().getTmpDir());
        storage.init(raftStorage);
        reinitialize();
        // Ratis holds the directory's lock by now, and opens the log next.
        appliedIndex = new AppliedIndexFile(raftStorage.getStorageDir().getRoot().toPath().resolve("applied"));
        SingleFileSnapshotInfo snapshot = storage.getLatestSnapshot();
        LogTailRecovery.recover(
                raftStorage.getStorageDir().getCurrentDir().toPath(),
                appliedIndex.read(),
                snapshot == null ? RaftLog.INVALID_LOG_INDEX : snapshot.getIndex());
    }

    @Override
    public void close() throws IOException {
        if (appliedIndex != null) {
            appliedIndex.close();
        }
    }

    @Override
    public void pause() {
        synchronized (snapshotFilesLock) {
            if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
                getLifeCycle().transition(LifeCycle.State.PAUSED);
            }
        }
    }

    @Override
    public void reinitialize() throws IOException {
        getLifeCycle().startAndTransition(this::loadSnapshot, IOException.class);
    }

    private void loadSnapshot() throws IOException {
        SingleFileSnapshotInfo latest = storage.loadLatestSnapshot();
        if (latest == null) {
            return;
        }
        Path file = latest.getFile().getPath();
        byte[] bytes = Files.readAllBytes(file);
        if (!digest(bytes).equals(MD5FileUtil.readStoredMd5ForFile(file.toFile()))) {
            throw new IOException("the snapshot " + file + " does not match its checksum");
        }
        // Ratis does not flush a snapshot that it has received.
        DurableFiles.flush(MD5FileUtil.getDigestFileForFile(file.toFile()).toPath());
        DurableFiles.flush(file);
        listener.restore(Snapshot.parseFrom(bytes));
        setLastAppliedTermIndex(latest.getTermIndex());
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return storage;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        Batch batch;
        try {
            batch = Batch.parseFrom(entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer());
        } catch (InvalidProtocolBufferException e) {
            listener.failed("entry " + entry.getIndex() + " of the log is unreadable", e);
            return CompletableFuture.failedFuture(e);
        }
        // A node can lose and regain the lead while a batch is on its way in. A batch that was decided in the
// earlier term is skipped.
        boolean current = batch.getTerm() == entry.getTerm();
        if (current) {
            requireNonNull(appliedIndex).advance(entry.getIndex());
            listener.committed(batch.getRecordsList());
        }
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        bytesSinceSnapshot += entry.getSerializedSize();
        if (bytesSinceSnapshot >= snapshotBytes) {
            bytesSinceSnapshot = 0;
            requestSnapshot.run();
        }
        return CompletableFuture.completedFuture(current ? Message.EMPTY : SKIPPED);
    }

    @Override
    public long takeSnapshot() throws IOException {
        TermIndex applied = getLastAppliedTermIndex();
        if (applied == null || applied.getIndex() < 0) {
            return RaftLog.INVALID_LOG_INDEX;
        }
        byte[] bytes = awaitState().toByteArray();
        File file = storage.getSnapshotFile(applied.getTerm(), applied.getIndex());
        MD5Hash digest = digest(bytes);
        synchronized (snapshotFilesLock) {
            if (getLifeCycleState() != LifeCycle.State.RUNNING) {
                return RaftLog.INVALID_LOG_INDEX;
            }
            try {
                // The checksum goes first, so that no crash leaves a snapshot without one.
                MD5FileUtil.saveMD5File(file, digest);
                DurableFiles.write(file.toPath(), bytes);
            } catch (IOException e) {
                // Ratis would try again after every entry, while the log grows.
                listener.failed("a snapshot cannot be written", e);
                throw e;
            }
            storage.updateLatestSnapshot(new SingleFileSnapshotInfo(new FileInfo(file.toPath(), digest), applied));
        }
        bytesSinceSnapshot = 0;
        return applied.getIndex();
    }

    private Snapshot awaitState() throws IOException {
        try {
            return listener.snapshot().get(SNAPSHOT_WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while taking a snapshot", e);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("the core gave no snapshot", e);
        }
    }

    private static MD5Hash digest(byte[] bytes) {
        return MD5Hash.newInstance(MD5FileUtil.newMD5().digest(bytes));
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto configuration) {
        configurationTerm = term;
    }

    /** A leader is ready on applying the configuration that opens its term. The current term may be later by now. */
    @Override
    public void notifyLeaderReady() {
        listener.elected(configurationTerm);
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        listener.deposed();
    }

    @Override
    public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        if (!shutdownExpected) {
            listener.failed("the log cannot be written", cause);
        }
    }

    @Override
    public void notifyServerShutdown(RoleInfoProto role, boolean allServer) {
        if (!shutdownExpected) {
            listener.failed("the log has shut itself down", null);
        }
    }
}
