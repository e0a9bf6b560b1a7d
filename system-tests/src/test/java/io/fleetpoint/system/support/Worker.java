package io.fleetpoint.system.support;

import static io.fleetpoint.harness.Await.until;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.programs.WorkerMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A process that runs {@link WorkerMain}. The worker named {@code billing-1} has the label {@code app=billing}. One named {@code open...} allows heap-dump and exit. */
public final class Worker {
    private final String name;
    private final Path directory;
    private final Map<String, String> environment;
    private final Supplier<RestClient> rest;
    private final ChildProcess process;
    private int commands;

    /** How a worker differs from the usual one. */
    public static final class Setup {
        private final TestWorkspace workspace;
        private final String name;
        private final Map<String, String> environment = new HashMap<>();
        private final List<String> options = new ArrayList<>();
        private Supplier<RestClient> rest;
        private Jdk jdk = Jdk.CURRENT;
        private Path agentJar = Checkout.AGENT_JAR;

        private Setup(TestWorkspace workspace, String urls, Supplier<RestClient> rest, String name) {
            this.workspace = workspace;
            this.rest = rest;
            this.name = name;
            environment.put("FLEETPOINT_COORDINATOR", urls);
            environment.put("FLEETPOINT_NAME", name);
            environment.put("FLEETPOINT_LABELS", "app=" + appOf(name));
            // Both limits outlast any test, so that neither can be what lets work go on.
            environment.put("FLEETPOINT_MAX_PAUSE", "15m");
            environment.put("FLEETPOINT_JOIN_TIMEOUT", "15m");
            environment.put("FLEETPOINT_ALLOW", name.startsWith("open") ? "heap-dump,exit" : "");
            environment.put(WorkerMain.FILES_VARIABLE, name);
            environment.put(WorkerMain.GATE_VARIABLE, WorkerMain.GATE);
        }

        public Setup with(String variable, String value) {
            environment.put(variable, value);
            return this;
        }

        public Setup through(LoadBalancer balancer) {
            return with("FLEETPOINT_COORDINATOR", balancer.url());
        }

        /** Its name in the fleet. Its app and its files keep the name that it was set up with. */
        public Setup calling(String agentName) {
            return with("FLEETPOINT_NAME", agentName);
        }

        public Setup option(String jvmOption) {
            options.add(jvmOption);
            return this;
        }

        public Setup on(Jdk other) {
            jdk = other;
            return this;
        }

        public Setup agent(Path jar) {
            agentJar = jar;
            return this;
        }

        /** The client that looks for it in the roster, where that needs a token. */
        public Setup seenBy(RestClient client) {
            rest = () -> client;
            return this;
        }

        public Worker launch(String... commands) throws IOException {
            return new Worker(this, commands);
        }

        public Worker start(String... commands) throws IOException {
            return launch(commands).awaitJoined();
        }
    }

    private Worker(Setup setup, String... commands) throws IOException {
        name = setup.name;
        rest = setup.rest;
        directory = setup.workspace.directory();
        environment = new HashMap<>(setup.environment);
        environment.put(
                "FLEETPOINT_SCRATCH_DIR", Files.createDirectories(scratch()).toString());
        List<String> command =
                setup.jdk.runClass(WorkerMain.class, List.of(setup.agentJar), setup.options, List.of(commands));
        process = setup.workspace.start(name, environment, command);
    }

    public static Setup setUp(TestWorkspace workspace, CoordinatorProcess coordinator, String name) {
        return new Setup(workspace, coordinator.url(), coordinator::rest, name);
    }

    /** It knows every node's address. */
    public static Setup setUp(TestWorkspace workspace, CoordinatorCluster cluster, String name) {
        return new Setup(workspace, cluster.urls(), () -> cluster.leader().rest(), name);
    }

    /** Does not wait, so that several can start side by side. */
    public static Worker launch(
            TestWorkspace workspace, Jdk jdk, CoordinatorProcess coordinator, String name, String... commands)
            throws IOException {
        return setUp(workspace, coordinator, name).on(jdk).launch(commands);
    }

    public static Worker launch(TestWorkspace workspace, CoordinatorCluster cluster, String name, String... commands)
            throws IOException {
        return setUp(workspace, cluster, name).launch(commands);
    }

    public static Worker launch(
            TestWorkspace workspace, CoordinatorProcess coordinator, String name, String... commands)
            throws IOException {
        return launch(workspace, Jdk.CURRENT, coordinator, name, commands);
    }

    public static Worker start(TestWorkspace workspace, CoordinatorProcess coordinator, String name, String... commands)
            throws IOException {
        return launch(workspace, coordinator, name, commands).awaitJoined();
    }

    /** Waits until it has obeyed its first commands and the coordinator lists its gate. */
    public Worker awaitJoined() {
        process.awaitOutput("started\n");
        RestClient client = rest.get();
        String agents = "/v1/agents?selector=name%3D" + environment.get("FLEETPOINT_NAME");
        until(
                name + " is connected and has its gate",
                () -> client.get(agents).expect(200).json(),
                roster -> Json.elements(roster, "agents").anyMatch(this::isConnectedWithItsGate));
        return this;
    }

    private boolean isConnectedWithItsGate(JsonNode agent) {
        return Json.text(agent, "state").equals("connected")
                && Json.column(agent, "gates", "name").contains(environment.get(WorkerMain.GATE_VARIABLE));
    }

    /** Waits until it has obeyed. */
    public void tell(String command) throws IOException {
        process.send(command);
        process.awaitOutput("done " + ++commands + "\n");
    }

    /** The work log of one style of work, such as {@code enter}. */
    public WorkLog workLog(String style) {
        return new WorkLog(directory.resolve(name + "." + style + ".worklog"));
    }

    /** Each run of its action {@code note}, as TOKEN/PART. */
    public List<String> notes() throws IOException {
        return Files.readAllLines(directory.resolve(name + ".notes"));
    }

    public Path scratch() {
        return directory.resolve(name + ".scratch");
    }

    public void awaitWork() {
        WorkLog.awaitGrowth(List.of(workLog("enter")));
    }

    /** What its {@code onResume} hook has heard so far. */
    public List<String> outcomes() {
        return process.out()
                .lines()
                .filter(line -> line.startsWith("outcome "))
                .map(line -> line.substring("outcome ".length()))
                .toList();
    }

    public String name() {
        return name;
    }

    public String app() {
        return appOf(name);
    }

    private static String appOf(String name) {
        return name.substring(0, name.lastIndexOf('-'));
    }

    public ChildProcess process() {
        return process;
    }
}
