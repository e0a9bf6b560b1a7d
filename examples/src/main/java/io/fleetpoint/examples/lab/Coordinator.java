package io.fleetpoint.examples.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One {@code fleetpoint server}. */
public final class Coordinator {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final int port = Lab.freePort();
    private final String address = "127.0.0.1:" + port;
    private final Program server;

    /** Returns before the server is ready. */
    public Coordinator(Lab lab) throws IOException {
        server = lab.start(
                "coordinator",
                // No agent of an earlier cluster is on its way to this one.
                Map.of("FLEETPOINT_REDIAL_WAIT", "0s"),
                fleetpoint(
                        "server",
                        "--listen",
                        address,
                        "--data-dir",
                        lab.path("coordinator").toString()));
    }

    /** The command line for {@code fleetpoint} with these arguments. */
    public static List<String> fleetpoint(String... arguments) {
        List<String> command = new ArrayList<>(List.of(Lab.javaCommand()));
        command.addAll(Lab.QUICK_START);
        command.addAll(List.of(
                "-jar", Lab.CHECKOUT.resolve("cli/target/fleetpoint.jar").toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://" + address;
    }

    public Coordinator awaitReady() throws Exception {
        server.await("is ready", () -> Http.get(url() + "/readyz").isOk());
        return this;
    }

    /** Waits until this many agents of the app have declared the gate. */
    public void awaitAgents(String app, String gate, int count) throws Exception {
        awaitReady()
                .server
                .await(
                        "knows " + count + " of " + app + " with the gate " + gate,
                        () -> gates(app, gate).size() == count);
    }

    /** The gate's state on each agent of the app that has it. */
    public List<JsonNode> gates(String app, String gate) throws IOException {
        List<JsonNode> found = new ArrayList<>();
        for (JsonNode agent :
                json(Http.get(url() + "/v1/agents?selector=app%3D" + app)).path("agents")) {
            for (JsonNode state : agent.path("gates")) {
                if (state.path("name").asText().equals(gate)) {
                    found.add(state);
                }
            }
        }
        return found;
    }

    public static JsonNode json(Http.Reply reply) throws IOException {
        return JSON.readTree(reply.body());
    }
}
