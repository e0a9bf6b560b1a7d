package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.peers.Peer;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.protocol.exceptions.LeaderSteppingDownException;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's handle on its running Ratis group: what it knows of the group, and the requests that it can make. */
final class RatisGroup {
    private static final Logger LOG = LoggerFactory.getLogger(RatisGroup.class);
    private static final long ADMIN_TIMEOUT_MILLIS = 30_000;
    private static final long HANDOVER_MILLIS = 2000;

    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();
    private final RaftServer server;
    private final RaftGroupId id;
    private final RaftServer.Division division;
    private volatile CompletableFuture<?> handover = CompletableFuture.completedFuture(null);

    RatisGroup(RaftServer server, RaftGroupId id) throws IOException {
        this.server = server;
        this.id = id;
        division = server.getDivision(id);
    }

    DivisionInfo info() {
        return division.getInfo();
    }

    boolean leads(long term) {
        return info().isLeader() && info().getCurrentTerm() == term;
    }

    List<RaftPeer> voters() {
        return List.copyOf(division.getRaftConf().getCurrentPeers());
    }

    boolean hasVoter(String nodeId) {
        return voters().stream().anyMatch(peer -> peer.getId().toString().equals(nodeId));
    }

    CompletableFuture<?> append(Batch batch) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(clientId)
                .setServerId(server.getId())
                .setGroupId(id)
                .setCallId(callIds.incrementAndGet())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(batch.toByteArray())))
                .build();
        return submit(() -> server.submitClientRequestAsync(request)).thenCompose(reply -> {
            if (reply.getException() instanceof LeaderSteppingDownException) {
                // The batch is not in the log, so it can be sent again after the handover. Failing it would make the
// proposer resign, which cancels the handover.
return handover.thenComposeAsync(over -> append(batch)).thenApply(done -> true);
            }
            if (requireSuccess(reply).getMessage().getContent().equals(RatisStateMachine.SKIPPED.getContent())) {
                throw new IllegalStateException("term " + batch.getTerm() + " is over");
            }
            return CompletableFuture.completedFuture(true);
        });
    }

    /** The commit index that the node last reported to this leader, or -1. */
    long commitIndex(String nodeId) {
        return commitIndexes().getOrDefault(RaftPeerId.valueOf(nodeId), -1L);
    }

    private Map<RaftPeerId, Long> commitIndexes() {
        Map<RaftPeerId, Long> committed = new HashMap<>();
        for (CommitInfoProto commit : division.getCommitInfos()) {
            committed.put(RaftPeerId.valueOf(commit.getServer().getId()), commit.getCommitIndex());
        }
        return committed;
    }

    /** The followers that have answered this leader lately, the most up to date first. */
    List<RaftPeerId> responsiveFollowers() {
        Map<RaftPeerId, Long> committed = commitIndexes();
        return info().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .filter(follower -> follower.getLastRpcElapsedTimeMs()
                        < division.properties().maxRpcTimeoutMs())
                .sorted(Comparator.comparingLong(ServerRpcProto::getLastRpcElapsedTimeMs))
                .map(follower -> RaftPeerId.valueOf(follower.getId().getId()))
                .sorted(Comparator.comparingLong(follower -> -committed.getOrDefault(follower, -1L)))
                .toList();
    }

    /** Completes when the attempt is over, whatever came of it. Appends wait meanwhile. */
    CompletableFuture<?> handOverTo(RaftPeerId successor) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        handover = over;
        var unused = transfer(successor, HANDOVER_MILLIS).whenComplete((reply, failure) -> over.complete(true));
        return over;
    }

    CompletableFuture<?> resign() {
        return transfer(null, ADMIN_TIMEOUT_MILLIS);
    }

    private CompletableFuture<RaftClientReply> transfer(@Nullable RaftPeerId successor, long millis) {
        return submit(() -> server.transferLeadershipAsync(
                new TransferLeadershipRequest(clientId, server.getId(), id, callIds.incrementAndGet(), successor, millis)));
    }

    /** Completes once the change is committed. A new voter is first brought up to date. */
    CompletableFuture<?> setVoters(List<RaftPeer> voters) {
        SetConfigurationRequest request =
                new SetConfigurationRequest(clientId, server.getId(), id, callIds.incrementAndGet(), voters);
        return submit(() -> server.setConfigurationAsync(request)).thenApply(RatisGroup::requireSuccess);
    }

    void requestSnapshot() {
        var unused = server.snapshotManagementAsync(SnapshotManagementRequest.newCreate(
                        clientId, server.getId(), id, callIds.incrementAndGet(), ADMIN_TIMEOUT_MILLIS, 1))
                .whenComplete((reply, failure) -> {
                    if (failure != null) {
                        LOG.warn("A snapshot of the log was not taken: {}", failure.toString());
                    }
                });
    }

    /** Drops Ratis's connections to the node, unless this node leads and has heard from it lately. */
    void reconnectUnlessResponsive(String nodeId) {
        if (!responsiveFollowers().contains(RaftPeerId.valueOf(nodeId))) {
            dropConnections(nodeId);
        }
    }

    void close() {
        division.close();
    }

    void dropConnections(String nodeId) {
        RaftPeerId peer = RaftPeerId.valueOf(nodeId);
        // Unless interrupted, Ratis gives each dead connection three seconds to finish its calls.
        Thread.currentThread().interrupt();
        try {
            server.getServerRpc().handleException(peer, new IOException("the peer was out of reach"), true);
        } finally {
            var unused = Thread.interrupted();
        }
    }

    private static CompletableFuture<RaftClientReply> submit(Callable<CompletableFuture<RaftClientReply>> request) {
        try {
            return request.call();
        } catch (Exception e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static RaftClientReply requireSuccess(RaftClientReply reply) {
        if (!reply.isSuccess()) {
            throw new CompletionException(reply.getException());
        }
        return reply;
    }

    static RaftPeer toRatis(Peer peer) {
        return RaftPeer.newBuilder()
                .setId(peer.id())
                .setAddress(peer.raft().toString())
                .build();
    }
}
