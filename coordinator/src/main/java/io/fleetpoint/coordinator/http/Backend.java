package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.events.RecentEvents;
import io.fleetpoint.coordinator.grid.FleetView;
import io.fleetpoint.coordinator.link.AgentSockets;
import io.fleetpoint.coordinator.link.PayloadUploads;
import io.fleetpoint.coordinator.loop.CoreLoop;
import io.fleetpoint.coordinator.loop.PendingRequests;
import io.fleetpoint.coordinator.metrics.Metrics;
import io.fleetpoint.coordinator.relay.PeerResultClient;
import io.fleetpoint.coordinator.relay.Peering;
import io.fleetpoint.coordinator.results.ResultFinder;
import io.fleetpoint.coordinator.results.ResultStore;
import org.jspecify.annotations.Nullable;

/** What the routes are answered from. */
public record Backend(
        String nodeId,
        CoreLoop loop,
        PendingRequests pendingRequests,
        AgentSockets sockets,
        PayloadUploads uploads,
        ResultStore results,
        ResultFinder finder,
        PeerResultClient others,
        @Nullable FleetView fleet,
        Metrics metrics,
        Peering peering,
        RecentEvents events,
        AccessControl guard) {}
