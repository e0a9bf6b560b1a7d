package io.fleetpoint.benchmarks.lab;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;

/** Three coordinator processes. */
public final class Cluster implements AutoCloseable {
    private static final List<String> IDS = List.of("a", "b", "c");

    private final Map<String, Coordinator> nodes = new LinkedHashMap<>();
    private final Path secret = Files.createTempFile("fleetpoint-benchmark", ".secret");

    public Cluster(String... jvmOptions) throws Exception {
        Files.writeString(secret, UUID.randomUUID().toString());
        StringJoiner peers = new StringJoiner(",");
        for (String id : IDS) {
            peers.add(id + "=127.0.0.1:" + Ports.freePair());
        }
        for (String id : IDS) {
            nodes.put(
                    id,
                    new Coordinator(
                            List.of(jvmOptions),
                            List.of(
                                    "--node-id",
                                    id,
                                    "--peers",
                                    peers.toString(),
                                    "--cluster-secret-file",
                                    secret.toString())));
        }
        awaitReady();
    }

    public void awaitReady() throws Exception {
        for (Coordinator node : nodes.values()) {
            node.awaitReady();
        }
    }

    public List<Coordinator> nodes() {
        return List.copyOf(nodes.values());
    }

    public Coordinator leader() throws IOException, InterruptedException {
        String id = nodes().get(0).rest().get("/v1/cluster").path("leader").asText();
        return requireNonNull(nodes.get(id), "there is no leader");
    }

    public String urls() {
        return nodes.values().stream().map(Coordinator::url).collect(Collectors.joining(","));
    }

    @Override
    public void close() throws IOException {
        nodes.values().forEach(Coordinator::kill);
        for (Coordinator node : nodes.values()) {
            node.close();
        }
        Files.delete(secret);
    }
}
