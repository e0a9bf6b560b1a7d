package io.fleetpoint.harness.coordinator;

import static io.fleetpoint.harness.Await.until;

import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.process.Workspace;
import io.fleetpoint.harness.rest.RestResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Coordinators named a, b, c and so on that are each other's peers. */
public final class CoordinatorCluster {
    private final Map<String, CoordinatorProcess> nodes = new TreeMap<>();
    private final String gridPeers;

    /** Starts nothing yet. Every node gets the options. */
    public CoordinatorCluster(Workspace workspace, int size, String... options) throws IOException {
        this(workspace, Collections.nCopies(size, NetworkLocation.LOOPBACK), options);
    }

    public CoordinatorCluster(Workspace workspace, List<NetworkLocation> locations, String... options)
            throws IOException {
        List<String> ids = List.of("a", "b", "c", "d", "e").subList(0, locations.size());
        gridPeers = addresses(ids, locations);
        List<String> shared = new ArrayList<>(List.of("--peers", addresses(ids, locations), "--grid-peers", gridPeers));
        shared.addAll(List.of(options));
        for (String id : ids) {
            nodes.put(
                    id,
                    new CoordinatorProcess(
                            workspace,
                            locations.get(ids.indexOf(id)),
                            Stream.concat(Stream.of("--node-id", id), shared.stream())
                                    .toArray(String[]::new)));
        }
    }

    private static String addresses(List<String> ids, List<NetworkLocation> locations) throws IOException {
        List<String> entries = new ArrayList<>();
        for (String id : ids) {
            entries.add(id + "=" + locations.get(ids.indexOf(id)).address() + ":" + Ports.free());
        }
        return String.join(",", entries);
    }

    /** Returns once they have a leader. */
    public static CoordinatorCluster start(Workspace workspace, int size, String... options) throws IOException {
        CoordinatorCluster cluster = new CoordinatorCluster(workspace, size, options).launch();
        cluster.nodes().forEach(CoordinatorProcess::awaitListening);
        cluster.leader();
        return cluster;
    }

    public CoordinatorCluster launch() throws IOException {
        for (CoordinatorProcess node : nodes()) {
            node.launch();
        }
        return this;
    }

    public List<CoordinatorProcess> nodes() {
        return List.copyOf(nodes.values());
    }

    /** Every node's Hazelcast port. */
    public List<Integer> gridPorts() {
        return Stream.of(gridPeers.split(",", -1))
                .map(peer -> Integer.parseInt(peer.substring(peer.lastIndexOf(':') + 1)))
                .toList();
    }

    public CoordinatorProcess node(String id) {
        return Objects.requireNonNull(nodes.get(id), id);
    }

    public String id(CoordinatorProcess node) {
        return List.copyOf(nodes.keySet()).get(nodes().indexOf(node));
    }

    public List<CoordinatorProcess> except(CoordinatorProcess... left) {
        return nodes().stream().filter(node -> !List.of(left).contains(node)).toList();
    }

    /** Every node's URL, as {@code FLEETPOINT_COORDINATOR} takes them. */
    public String urls() {
        return nodes().stream().map(CoordinatorProcess::url).collect(Collectors.joining(","));
    }

    /** Waits for a running node that names itself the leader. A frozen node would stall it: use {@link #leaderAmong}. */
    public CoordinatorProcess leader() {
        return leaderAmong(nodes());
    }

    public CoordinatorProcess leaderAmong(List<CoordinatorProcess> candidates) {
        Callable<Optional<CoordinatorProcess>> probe =
                () -> candidates.stream().filter(this::leads).findFirst();
        return until("a leader", probe, Optional::isPresent).orElseThrow();
    }

    public boolean leads(CoordinatorProcess node) {
        if (!node.isRunning()) {
            return false;
        }
        try {
            RestResponse view = node.rest().get("/v1/cluster");
            return view.status() == 200
                    && view.json().path("leader").asText().equals(id(node))
                    && node.rest().get("/readyz").status() == 200;
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }
}
