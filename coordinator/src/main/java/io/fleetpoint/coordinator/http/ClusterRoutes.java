package io.fleetpoint.coordinator.http;

import com.google.protobuf.InvalidProtocolBufferException;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.raft.Cluster;
import io.fleetpoint.coordinator.relay.LeaderTracker;
import io.fleetpoint.coordinator.relay.NodeMonitor;
import io.vertx.core.Future;
import java.time.Duration;

/** Showing and changing the cluster. */
public final class ClusterRoutes {
    private static final long SUCCESSOR_NANOS = Duration.ofSeconds(5).toNanos();

    private final CoreClient core;
    private final Cluster cluster;
    private final LeaderTracker leaders;
    private final NodeMonitor nodes;

    public ClusterRoutes(CoreClient core, Cluster cluster, LeaderTracker leaders, NodeMonitor nodes) {
        this.core = core;
        this.cluster = cluster;
        this.leaders = leaders;
        this.nodes = nodes;
    }

    Future<?> show(HttpCall call) {
        return call.answer(200, nodes.view());
    }

    Future<?> stepDown(HttpCall call) {
        return Future.fromCompletionStage(cluster.stepDown(), call.context())
                .compose(handedOver -> awaitSuccessor(System.nanoTime() + SUCCESSOR_NANOS))
                .compose(known -> show(call).mapEmpty());
    }

    private Future<Void> awaitSuccessor(long deadlineNanos) {
        return (leaders.leader() != null && !leaders.thisNodeLeads()) || System.nanoTime() - deadlineNanos > 0
                ? Future.succeededFuture()
                : leaders.nextTick().compose(tick -> awaitSuccessor(deadlineNanos));
    }

    Future<?> replace(HttpCall call) {
        return Future.fromCompletionStage(cluster.replace(call.path("id")), call.context())
                .compose(replaced -> show(call).mapEmpty());
    }

    /** A follower says where it is. Only nodes call this, so its body is the log's own message. */
    Future<?> announce(HttpCall call) {

        Node node;
        try {
            node = Node.parseFrom(call.body().getBytes());
        } catch (InvalidProtocolBufferException e) {
            throw new ProblemException(400, "the body does not describe a node");
        }
        return core.ask(call, new Request.Announce(node), Reply.Noted.class)
                .compose(noted -> call.routing().response().setStatusCode(204).end());
    }
}
