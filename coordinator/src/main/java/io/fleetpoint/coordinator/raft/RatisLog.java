package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.peers.Membership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log as a Ratis group. */
public final class RatisLog implements ReplicatedLog {
    private static final Logger LOG = LoggerFactory.getLogger(RatisLog.class);
    private static final RaftGroupId GROUP =
            RaftGroupId.valueOf(UUID.fromString("666c6565-7470-6f69-6e74-000000000001"));
    private static final long ADMIN_TIMEOUT_MILLIS = 30_000;

    /** A lone node never dials itself, so its recorded address need not be the port that it gets. */
    private static final String LONE_ADDRESS = "127.0.0.1:0";

    static {
        // From JDK 24 on, the JVM prints warnings when Ratis's own copy of Netty uses sun.misc.Unsafe.
        if (Runtime.version().feature() >= 24) {
            System.getProperties().putIfAbsent("org.apache.ratis.thirdparty.io.netty.noUnsafe", "true");
        }
    }

    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final Listener listener;
    private final LogMachine machine;
    private final List<RaftPeer> peers;
    private final RaftServer server;
    private volatile boolean closing;

    public RatisLog(Path directory, String nodeId, SnapshotPolicy snapshots, Listener listener) throws IOException {
        this(directory, nodeId, null, snapshots, listener);
    }

    /** @param cluster null for a node on its own */
    public RatisLog(
            Path directory, String nodeId, @Nullable Membership cluster, SnapshotPolicy snapshots, Listener listener)
            throws IOException {
        ExitUtils.disableSystemExit();
        this.listener = listener;
        machine = new LogMachine(listener, snapshots.bytes(), this::requestSnapshot);
        peers = cluster == null
                ? List.of(RaftPeer.newBuilder()
                        .setId(nodeId)
                        .setAddress(LONE_ADDRESS)
                        .build())
                : cluster.peers().stream()
                        .map(peer -> RaftPeer.newBuilder()
                                .setId(peer.id())
                                .setAddress(peer.raft().toString())
                                .build())
                        .toList();
        server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(nodeId))
                .setGroup(RaftGroup.valueOf(GROUP, peers))
                .setStateMachine(machine)
                .setProperties(
                        cluster == null
                                ? RatisTuning.forLoneNode(directory, snapshots)
                                : RatisTuning.forCluster(
                                        directory, snapshots, cluster.self().raft()))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
    }

    @Override
    public void start() throws IOException {
        server.start();
    }

    @Override
    public CompletableFuture<?> append(Batch batch) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(GROUP)
                .setCallId(calls.incrementAndGet())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(batch.toByteArray())))
                .build();
        try {
            return server.submitClientRequestAsync(request).thenAccept(reply -> {
                if (!reply.isSuccess()) {
                    throw new CompletionException(reply.getException());
                }
                if (reply.getMessage().getContent().equals(LogMachine.SKIPPED.getContent())) {
                    throw new IllegalStateException("term " + batch.getTerm() + " is over");
                }
            });
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public void resign(long term) {
        if (!leads(term)) {
            return;
        }
        try {
            var unused = server.transferLeadershipAsync(new TransferLeadershipRequest(
                            client, server.getId(), GROUP, calls.incrementAndGet(), null, ADMIN_TIMEOUT_MILLIS))
                    .whenComplete((reply, failure) -> {
                        if (leads(term)) {
                            listener.failed("this node can neither write its log nor step down", failure);
                        }
                    });
        } catch (IOException e) {
            if (leads(term)) {
                listener.failed("this node can neither write its log nor step down", e);
            }
        }
    }

    /** Ratis still calls a node the leader while it closes, though it then refuses every request. */
    private boolean leads(long term) {
        try {
            DivisionInfo info = server.getDivision(GROUP).getInfo();
            return !closing && info.isLeader() && info.getCurrentTerm() == term;
        } catch (IOException closed) {
            return false;
        }
    }

    @Override
    public @Nullable String leaderId() {
        try {
            RaftPeerId leader = server.getDivision(GROUP).getInfo().getLeaderId();
            return leader == null ? null : leader.toString();
        } catch (IOException notStarted) {
            return null;
        }
    }

    @Override
    public List<String> nodeIds() {
        return peers.stream().map(peer -> peer.getId().toString()).toList();
    }

    @Override
    public CompletableFuture<?> stepDown() {
        RaftPeer heir = peers.stream()
                .filter(peer -> !peer.getId().equals(server.getId()))
                .findFirst()
                .orElse(null);
        if (heir == null) {
            return CompletableFuture.failedFuture(
                    new ProblemException(409, "this node is on its own, so there is no other to lead"));
        }
        try {
            return server.transferLeadershipAsync(new TransferLeadershipRequest(
                            client, server.getId(), GROUP, calls.incrementAndGet(), heir.getId(), 3000))
                    .handle((reply, failure) -> {
                        if (failure != null || !reply.isSuccess()) {
                            throw new ProblemException(503, "node " + heir.getId() + " did not take over");
                        }
                        return reply;
                    });
        } catch (IOException e) {
            return CompletableFuture.failedFuture(new ProblemException(503, "this node does not lead"));
        }
    }

    @Override
    public CompletableFuture<?> replace(String nodeId) {
        return CompletableFuture.failedFuture(new ProblemException(409, "this version cannot replace a node"));
    }

    private void requestSnapshot() {
        var unused = server.snapshotManagementAsync(SnapshotManagementRequest.newCreate(
                        client, server.getId(), GROUP, calls.incrementAndGet(), ADMIN_TIMEOUT_MILLIS, 1))
                .whenComplete((reply, failure) -> {
                    if (failure != null) {
                        LOG.warn("A snapshot of the log was not taken: {}", failure.toString());
                    }
                });
    }

    @Override
    public void close() throws IOException {
        closing = true;
        machine.expectShutdown();
        server.close();
    }
}
