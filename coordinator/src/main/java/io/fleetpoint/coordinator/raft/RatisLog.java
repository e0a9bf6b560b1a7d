package io.fleetpoint.coordinator.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.Disk;
import io.fleetpoint.coordinator.peers.Identity;
import io.fleetpoint.coordinator.peers.Membership;
import io.fleetpoint.coordinator.peers.Peer;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log as a Ratis group. A clustered node listens from the start, but has no group until its disk is admitted. */
public final class RatisLog implements ReplicatedLog {
    private static final Logger LOG = LoggerFactory.getLogger(RatisLog.class);
    private static final RaftGroupId LONE_GROUP =
            RaftGroupId.valueOf(UUID.fromString("666c6565-7470-6f69-6e74-000000000001"));
    private static final long WATCH_MILLIS = 500;
    private static final long CLOSE_SECONDS = 8;
    private static final long LEAST_FREE_BYTES = 1 << 20;

    static {
        RatisTuning.tuneLibraries();
    }

    private final Path directory;
    private final String nodeId;
    private final List<String> nodeIds;
    private final List<RaftPeer> peers;
    private final List<PeerLine> lines;
    private final Listener listener;
    private final LogMachine machine;
    private final @Nullable Admission admission;
    private final PeerPort port;
    private final RaftServer server;
    private final ScheduledExecutorService watches;
    private final Administration administration;
    private volatile @Nullable Group group;
    private volatile boolean closing;

    public RatisLog(Path directory, String nodeId, SnapshotPolicy snapshots, Listener listener) throws IOException {
        this(directory, nodeId, null, snapshots, listener);
    }

    /** {@code cluster} is null for a node on its own. */
    public RatisLog(
            Path directory, String nodeId, @Nullable Membership cluster, SnapshotPolicy snapshots, Listener listener)
            throws IOException {
        this.directory = directory;
        this.nodeId = nodeId;
        this.listener = listener;
        // A lone node never dials itself, so its recorded address need not be the port that it gets.
        List<Peer> all =
                cluster == null ? List.of(new Peer(nodeId, RatisTuning.LONE, RatisTuning.LONE)) : cluster.peers();
        List<Peer> others = cluster == null ? List.of() : cluster.others();
        Identity tls = cluster == null ? null : cluster.tls();
        nodeIds = all.stream().map(Peer::id).sorted().toList();
        peers = all.stream().map(Group::toRatis).toList();
        lines = others.stream().map(peer -> new PeerLine(peer, nodeIds, tls)).toList();
        watches = Executors.newScheduledThreadPool(all.size(), RatisLog::daemon);
        machine = new LogMachine(listener, snapshots.bytes(), this::requestSnapshot);
        admission = cluster == null ? null : new Admission(directory, nodeId, nodeIds);
        administration = new Administration(nodeId, nodeIds, lines, admission, () -> group);
        port = new PeerPort(admission, tls == null ? null : all, () -> group != null && !closing);
        server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(nodeId))
                .setGroup(storedGroup())
                .setStateMachine(machine)
                .setProperties(
                        cluster == null
                                ? RatisTuning.forLoneNode(directory, snapshots)
                                : RatisTuning.forCluster(
                                        directory, snapshots, cluster.self().raft()))
                .setParameters(RatisTuning.transport(port, tls))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        // Ratis keeps the first address that it is given for a node, so today's settings win over those in the log.
        server.getServerRpc().addRaftPeers(peers);
    }

    private @Nullable RaftGroup storedGroup() {
        if (admission == null) {
            return RaftGroup.valueOf(LONE_GROUP, peers);
        }
        return Admission.isAdmitted(admission.disk()) ? groupOf(admission.disk()) : null;
    }

    /** Ratis refuses the calls of another cluster, since its founders differ. An invited node learns the voters from the log. */
    private RaftGroup groupOf(Disk disk) {
        UUID id =
                UUID.nameUUIDFromBytes(String.join(",", disk.getFoundersList()).getBytes(UTF_8));
        return RaftGroup.valueOf(RaftGroupId.valueOf(id), disk.getInvited() ? List.<RaftPeer>of() : peers);
    }

    @Override
    public void start() throws IOException {
        RaftGroup stored = storedGroup();
        server.start();
        if (stored != null) {
            watch(new Group(server, stored.getGroupId()));
        } else {
            watches.execute(() -> join(Objects.requireNonNull(admission)));
        }
    }

    private void join(Admission waiting) {
        try {
            new Newcomer(waiting, lines).awaitAdmission();
            RaftGroup admitted = groupOf(waiting.disk());
            RaftClientReply reply = server.groupManagement(
                    GroupManagementRequest.newAdd(ClientId.randomId(), server.getId(), 0, admitted, false));
            if (!reply.isSuccess()) {
                throw new IOException(reply.getException());
            }
            watch(new Group(server, admitted.getGroupId()));
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        } catch (IOException | RuntimeException e) {
            fail("this node cannot join its cluster", e);
        }
    }

    private void watch(Group started) throws IOException {
        group = started;
        FileStore disk = Files.getFileStore(directory);
        repeat(() -> checkHealth(started, disk));
        if (admission != null) {
            Disk own = admission.disk();
            lines.forEach(line -> repeat(new PeerWatch(line, own, started)));
            if (!started.hasVoter(nodeId)) {
                LOG.info(
                        "This node votes once it has caught up. If that was cut short, run 'fleetpoint cluster replace"
                                + " {}' again",
                        nodeId);
            }
        }
    }

    private void repeat(Runnable check) {
        Runnable lasting = () -> {
            try {
                check.run();
            } catch (RuntimeException e) {
                LOG.debug("A check met a change of role, and will run again", e);
            }
        };
        var unused = watches.scheduleWithFixedDelay(lasting, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Ratis reports neither closing a group after an error, nor failing to record a term or a vote. */
    private void checkHealth(Group watched, FileStore disk) {
        try {
            if (!watched.info().isAlive()) {
                fail("the log has shut itself down", null);
            } else if (admission != null && disk.getUsableSpace() < LEAST_FREE_BYTES && disk.getTotalSpace() > 0) {
                fail("the disk that holds " + Text.oneLine(directory.toString()) + " is full", null);
            }
        } catch (IOException e) {
            fail("the disk cannot be read", e);
        }
    }

    private void fail(String what, @Nullable Throwable cause) {
        if (!closing) {
            listener.failed(what, cause);
        }
    }

    /** For a leader. Its election can come before the thread that started the group has noted it. */
    private Group group() throws IOException {
        Group known = group;
        if (known != null) {
            return known;
        }
        RaftGroup stored = storedGroup();
        if (stored == null) {
            throw new IOException("this node has not joined its cluster");
        }
        return new Group(server, stored.getGroupId());
    }

    @Override
    public CompletableFuture<?> append(Batch batch) {
        try {
            return group().append(batch);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public void resign(long term) {
        Group led;
        try {
            led = group();
        } catch (IOException closed) {
            return;
        }
        // Ratis still calls a node the leader while it closes, though it then refuses every request.
        if (!closing && led.leads(term)) {
            var unused = led.resign().whenComplete((reply, failure) -> {
                if (led.leads(term)) {
                    fail("this node can neither write its log nor step down", failure);
                }
            });
        }
    }

    @Override
    public @Nullable String leaderId() {
        Group known = group;
        RaftPeerId leader = known == null ? null : known.info().getLeaderId();
        return leader == null ? null : leader.toString();
    }

    @Override
    public List<String> nodeIds() {
        return nodeIds;
    }

    @Override
    public CompletableFuture<?> stepDown() {
        return administration.stepDown();
    }

    @Override
    public CompletableFuture<?> replace(String id) {
        return administration.replace(id);
    }

    private void requestSnapshot() {
        Optional.ofNullable(group).ifPresent(Group::requestSnapshot);
    }

    static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "fleetpoint-raft");
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void close() throws IOException {
        closing = true;
        machine.expectShutdown();
        watches.shutdownNow();
        administration.close();
        FutureTask<?> closed = new FutureTask<>(() -> {
            port.awaitDeliveries();
            Group known = group;
            if (known != null) {
                known.close();
                nodeIds.forEach(known::hangUp);
            }
            server.close();
            var unused = watches.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
            lines.forEach(PeerLine::close);
            return null;
        });
        daemon(closed).start();
        try {
            closed.get(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new IOException(e);
        } catch (TimeoutException e) {
            throw new IOException("the log took more than " + CLOSE_SECONDS + "s to close", e);
        }
    }
}
