package io.fleetpoint.system.harness;

import io.fleetpoint.system.programs.WorkerMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A process that runs {@link WorkerMain}. The worker named {@code billing-1} has the label {@code app=billing}. One named {@code open...} allows heap-dump and exit. */
public final class Worker {
    private final String name;
    private final Path directory;
    private final Supplier<Coordinator> coordinator;
    private final Child process;
    private int commands;

    private Worker(Lab lab, Jdk jdk, String urls, Supplier<Coordinator> coordinator, String name, String... commands)
            throws IOException {
        this.name = name;
        this.coordinator = coordinator;
        directory = lab.directory();
        // Both limits outlast any test, so that neither can be what lets work go on.
        Map<String, String> environment = Map.of(
                "FLEETPOINT_COORDINATOR",
                urls,
                "FLEETPOINT_NAME",
                name,
                "FLEETPOINT_LABELS",
                "app=" + app(),
                "FLEETPOINT_MAX_PAUSE",
                "15m",
                "FLEETPOINT_JOIN_TIMEOUT",
                "15m",
                "FLEETPOINT_SCRATCH_DIR",
                Files.createDirectories(scratch()).toString(),
                "FLEETPOINT_ALLOW",
                name.startsWith("open") ? "heap-dump,exit" : "");
        List<String> command = jdk.runClass(WorkerMain.class, List.of(Built.AGENT_JAR), List.of(), List.of(commands));
        process = lab.start(name, environment, command);
    }

    /** Does not wait, so that several can start side by side. */
    public static Worker launch(Lab lab, Jdk jdk, Coordinator coordinator, String name, String... commands)
            throws IOException {
        return new Worker(lab, jdk, coordinator.url(), () -> coordinator, name, commands);
    }

    /** It knows every node's address. */
    public static Worker launch(Lab lab, Cluster cluster, String name, String... commands) throws IOException {
        return new Worker(lab, Jdk.CURRENT, cluster.urls(), cluster::leader, name, commands);
    }

    public static Worker launch(Lab lab, Coordinator coordinator, String name, String... commands) throws IOException {
        return launch(lab, Jdk.CURRENT, coordinator, name, commands);
    }

    public static Worker start(Lab lab, Coordinator coordinator, String name, String... commands) throws IOException {
        return launch(lab, coordinator, name, commands).awaitJoined();
    }

    /** Waits until it has obeyed its first commands and the coordinator lists its gate. */
    public Worker awaitJoined() {
        process.awaitOutput("started\n");
        coordinator
                .get()
                .rest()
                .awaitAgent(
                        name,
                        "is connected and has its gate",
                        agent -> Json.text(agent, "state").equals("connected")
                                && Json.column(agent, "gates", "name").contains(WorkerMain.GATE));
        return this;
    }

    /** Waits until it has obeyed. */
    public void tell(String command) throws IOException {
        process.send(command);
        process.awaitOutput("done " + ++commands + "\n");
    }

    /** The ledger of one style of work, such as {@code enter}. */
    public Ledger ledger(String style) {
        return new Ledger(directory.resolve(name + "." + style + ".ledger"));
    }

    /** Each run of its action {@code note}, as TOKEN/PART. */
    public List<String> notes() throws IOException {
        return Files.readAllLines(directory.resolve(name + ".notes"));
    }

    public Path scratch() {
        return directory.resolve(name + ".scratch");
    }

    public void awaitWork() {
        Ledger.awaitGrowth(List.of(ledger("enter")));
    }

    public String name() {
        return name;
    }

    public String app() {
        return name.substring(0, name.lastIndexOf('-'));
    }

    public Child process() {
        return process;
    }
}
