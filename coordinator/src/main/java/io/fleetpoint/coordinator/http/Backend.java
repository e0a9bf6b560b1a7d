package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.events.RecentEvents;
import io.fleetpoint.coordinator.grid.FleetView;
import io.fleetpoint.coordinator.link.AgentSockets;
import io.fleetpoint.coordinator.link.Uploads;
import io.fleetpoint.coordinator.loop.CoreLoop;
import io.fleetpoint.coordinator.loop.Switchboard;
import io.fleetpoint.coordinator.metrics.Metrics;
import io.fleetpoint.coordinator.relay.Peering;
import io.fleetpoint.coordinator.results.Finder;
import io.fleetpoint.coordinator.results.PeerFiles;
import io.fleetpoint.coordinator.results.ResultStore;
import org.jspecify.annotations.Nullable;

/** What the routes are answered from. */
public record Backend(
        String nodeId,
        CoreLoop loop,
        Switchboard switchboard,
        AgentSockets sockets,
        Uploads uploads,
        ResultStore results,
        Finder finder,
        PeerFiles others,
        @Nullable FleetView fleet,
        Metrics metrics,
        Peering peering,
        RecentEvents events,
        Guard guard) {}
