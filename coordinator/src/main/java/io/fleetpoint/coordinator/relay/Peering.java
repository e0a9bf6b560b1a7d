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
        LeaderWatch watch,
        RequestRelay requests,
        LinkRelay links,
        Neighbours neighbours) {

    public static Peering of(
            Vertx vertx, VmThread core, Cluster cluster, String nodeId, @Nullable Membership membership) {
        PeerClient client = new PeerClient(
                vertx, membership == null ? null : membership.secret(), membership == null ? null : membership.tls());
        LeaderWatch watch = new LeaderWatch(core, cluster, nodeId);
        return new Peering(
                cluster,
                client,
                watch,
                new RequestRelay(watch, client),
                new LinkRelay(vertx, watch, client),
                new Neighbours(core, cluster, watch, client));
    }

    /** Call this on the loop, once the node has its port. */
    public void start(Vertx vertx, Node self) {
        vertx.setPeriodic(Event.TICK_MILLIS, timer -> watch.tick());
        vertx.setPeriodic(Neighbours.EVERY_MILLIS, timer -> neighbours.look(self));
    }
}
