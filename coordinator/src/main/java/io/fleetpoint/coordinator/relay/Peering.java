package io.fleetpoint.coordinator.relay;

import io.fleetpoint.coordinator.core.VmThread;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.peers.Membership;
import io.fleetpoint.coordinator.raft.Cluster;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/** This node's dealings with the others. On a node of its own, the leader is always here or nowhere. */
public record Peering(
        Cluster cluster,
        PeerClient client,
        LeaderTracker leaders,
        RequestRelay requests,
        LinkRelay links,
        NodeMonitor nodeMonitor) {

    public static Peering of(
            Vertx vertx, VmThread core, Cluster cluster, String nodeId, @Nullable Membership membership) {
        PeerClient client = new PeerClient(
                vertx, membership == null ? null : membership.secret(), membership == null ? null : membership.tls());
        LeaderTracker leaders = new LeaderTracker(core, cluster, nodeId);
        return new Peering(
                cluster,
                client,
                leaders,
                new RequestRelay(leaders, client),
                new LinkRelay(vertx, leaders, client),
                new NodeMonitor(core, cluster, leaders, client));
    }

    /** Call this on the loop, once the node has its port. */
    public void start(Vertx vertx, Node self) {
        vertx.setPeriodic(Event.TICK_MILLIS, timer -> leaders.tick());
        vertx.setPeriodic(NodeMonitor.EVERY_MILLIS, timer -> nodeMonitor.refresh(self));
    }
}
