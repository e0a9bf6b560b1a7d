package io.fleetpoint.harness.coordinator;

import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.harness.process.Ports;

import static io.fleetpoint.harness.Await.until;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Coordinators named a, b, c and so on that are each other's peers. */
public final class CoordinatorCluster {
    private final Map<String, CoordinatorProcess> nodes = new TreeMap<>();
    private final String gridPeers;

    /** Starts nothing yet. Every node gets the options. */
    public CoordinatorCluster(TestWorkspace workspace, int size, String... options) throws IOException {
        this(workspace, Collections.nCopies(size, NetworkLocation.LOOPBACK), options);
    }

    public CoordinatorCluster(TestWorkspace workspace, List<NetworkLocation> hosts, String... options) throws IOException {
        List<String> ids = List.of("a", "b", "c", "d", "e").subList(0, hosts.size());
        gridPeers = addresses(ids, hosts);
        List<String> shared = new ArrayList<>(List.of("--peers", addresses(ids, hosts), "--grid-peers", gridPeers));
        shared.addAll(List.of(options));
        for (String id : ids) {
            nodes.put(
                    id,
                    new CoordinatorProcess(
                            workspace,
                            hosts.get(ids.indexOf(id)),
                            Stream.concat(Stream.of("--node-id", id), shared.stream())
                                    .toArray(String[]::new)));
        }
    }

    private static String addresses(List<String> ids, List<NetworkLocation> hosts) throws IOException {
        List<String> entries = new ArrayList<>();
        for (String id : ids) {
            entries.add(id + "=" + hosts.get(ids.indexOf(id)).address() + ":" + Ports.free());
        }
        return String.join(",", entries);
    }

    /** Returns once they have a leader. */
    public static CoordinatorCluster start(TestWorkspace workspace, int size, String... options) throws IOException {
        CoordinatorCluster cluster = new CoordinatorCluster(workspace, size, options).launch();
        cluster.nodes().forEach(CoordinatorCluster::awaitListening);
        cluster.leader();
        return cluster;
    }

    public CoordinatorCluster launch() throws IOException {
        for (CoordinatorProcess node : nodes()) {
            node.launch();
        }
        return this;
    }

    public static CoordinatorProcess awaitListening(CoordinatorProcess node) {
        node.process().awaitOutput("Fleetpoint is listening on " + node.url());
        return node;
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
        if (node.process() == null || !node.process().isAlive()) {
            return false;
        }
        try {
            RestResponse view = node.rest().get("/v1/cluster");
            return view.status() == 200
                    && view.json().path("leader").asText().equals(id(node))
                    && node.rest().get("/readyz").status() == 200;
        } catch (CompletionException notListening) {
            return false;
        }
    }

    /** Kills the node if it still runs, and returns once it listens again. */
    public CoordinatorProcess restart(CoordinatorProcess node) throws IOException {
        node.process().kill();
        return awaitListening(node.launch());
    }

    /** Kills the node and deletes its data directory. */
    public void wipe(CoordinatorProcess node) throws IOException {
        node.wipe();
    }
}
