package io.fleetpoint.system.harness;

import static io.fleetpoint.system.harness.Patience.until;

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
public final class Cluster {
    private final Map<String, Coordinator> nodes = new TreeMap<>();
    private final String gridPeers;

    /** Starts nothing yet. Every node gets the options. */
    public Cluster(Lab lab, int size, String... options) throws IOException {
        this(lab, Collections.nCopies(size, Host.LOOPBACK), options);
    }

    public Cluster(Lab lab, List<Host> hosts, String... options) throws IOException {
        List<String> ids = List.of("a", "b", "c", "d", "e").subList(0, hosts.size());
        gridPeers = addresses(ids, hosts);
        List<String> shared = new ArrayList<>(List.of("--peers", addresses(ids, hosts), "--grid-peers", gridPeers));
        shared.addAll(List.of(options));
        for (String id : ids) {
            nodes.put(
                    id,
                    new Coordinator(
                            lab,
                            hosts.get(ids.indexOf(id)),
                            Stream.concat(Stream.of("--node-id", id), shared.stream())
                                    .toArray(String[]::new)));
        }
    }

    private static String addresses(List<String> ids, List<Host> hosts) throws IOException {
        List<String> entries = new ArrayList<>();
        for (String id : ids) {
            entries.add(id + "=" + hosts.get(ids.indexOf(id)).address() + ":" + Ports.free());
        }
        return String.join(",", entries);
    }

    /** Returns once they have a leader. */
    public static Cluster start(Lab lab, int size, String... options) throws IOException {
        Cluster cluster = new Cluster(lab, size, options).launch();
        cluster.nodes().forEach(Cluster::awaitListening);
        cluster.leader();
        return cluster;
    }

    public Cluster launch() throws IOException {
        for (Coordinator node : nodes()) {
            node.launch();
        }
        return this;
    }

    public static Coordinator awaitListening(Coordinator node) {
        node.process().awaitOutput("Fleetpoint is listening on " + node.url());
        return node;
    }

    public List<Coordinator> nodes() {
        return List.copyOf(nodes.values());
    }

    /** Every node's Hazelcast port. */
    public List<Integer> gridPorts() {
        return Stream.of(gridPeers.split(",", -1))
                .map(peer -> Integer.parseInt(peer.substring(peer.lastIndexOf(':') + 1)))
                .toList();
    }

    public Coordinator node(String id) {
        return Objects.requireNonNull(nodes.get(id), id);
    }

    public String id(Coordinator node) {
        return List.copyOf(nodes.keySet()).get(nodes().indexOf(node));
    }

    public List<Coordinator> except(Coordinator... left) {
        return nodes().stream().filter(node -> !List.of(left).contains(node)).toList();
    }

    /** Every node's URL, as {@code FLEETPOINT_COORDINATOR} takes them. */
    public String urls() {
        return nodes().stream().map(Coordinator::url).collect(Collectors.joining(","));
    }

    /** Waits for a running node that names itself the leader. A frozen node would stall it: use {@link #leaderAmong}. */
    public Coordinator leader() {
        return leaderAmong(nodes());
    }

    public Coordinator leaderAmong(List<Coordinator> candidates) {
        Callable<Optional<Coordinator>> probe =
                () -> candidates.stream().filter(this::leads).findFirst();
        return until("a leader", probe, Optional::isPresent).orElseThrow();
    }

    public boolean leads(Coordinator node) {
        if (node.process() == null || !node.process().isAlive()) {
            return false;
        }
        try {
            Answer view = node.rest().get("/v1/cluster");
            return view.status() == 200
                    && view.json().path("leader").asText().equals(id(node))
                    && node.rest().get("/readyz").status() == 200;
        } catch (CompletionException notListening) {
            return false;
        }
    }

    /** Kills the node if it still runs, and returns once it listens again. */
    public Coordinator restart(Coordinator node) throws IOException {
        node.process().kill();
        return awaitListening(node.launch());
    }

    /** Kills the node and deletes its data directory. */
    public void wipe(Coordinator node) throws IOException {
        node.wipe();
    }
}
