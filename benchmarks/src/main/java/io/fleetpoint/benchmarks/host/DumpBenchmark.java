package io.fleetpoint.benchmarks.host;

import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FakeAgents;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.benchmarks.measure.Stopwatch;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A merged dump of real JVMs beside parallel {@code jcmd}, and the merge of fake agents' dumps in a 512 MB heap. */
public final class DumpBenchmark {
    private static final int JVMS = 10;
    private static final int THREADS = 200;
    private static final int ROUNDS = 15;

    private DumpBenchmark() {}

    public static void run(List<String> unused) throws Exception {
        besideJcmd();
        System.out.println();
        ResultTable.heading("Agents of 200 threads", "Collected, ms", "Merged, ms", "Merge for each agent, ms");
        for (int size : List.of(250, 500, 1000)) {
            merge(size);
        }
    }

    private static void besideJcmd() throws Exception {
        List<Process> hosts = new ArrayList<>();
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace);
            for (int i = 0; i < JVMS; i++) {
                hosts.add(SmallHost.start(SmallHost.agentOf(coordinator.url()), THREADS));
            }
            FleetOperations fleet = FleetOperations.on(coordinator);
            Await.until(
                    "the hosts", () -> fleet.get("/v1/agents").path("agents").size() == JVMS);
            Thread.sleep(5000);
            Stopwatch.Work dump = () -> {
                if (fleet.post("/v1/thread-dumps", Map.of()).path("agents").size() != JVMS) {
                    throw new IOException("a JVM was silent");
                }
            };
            double first = Stopwatch.millis(dump);
            Samples ours = new Samples();
            Samples jcmd = new Samples();
            for (int round = 0; round < ROUNDS; round++) {
                jcmd.add(Stopwatch.millis(() -> jcmd(hosts)));
                ours.add(Stopwatch.millis(dump));
            }
            ResultTable.heading("First dump, ms", "Later dumps, ms", "Parallel `jcmd`, ms", "Times faster");
            ResultTable.row(first, ours.median(), jcmd.median(), jcmd.median() / ours.median());
        } finally {
            hosts.forEach(Process::destroyForcibly);
        }
    }

    private static void jcmd(List<Process> hosts) throws IOException, InterruptedException {
        List<Process> tools = new ArrayList<>();
        for (Process host : hosts) {
            tools.add(new ProcessBuilder(Jdk.CURRENT.tool("jcmd"), Long.toString(host.pid()), "Thread.print")
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start());
        }
        for (Process tool : tools) {
            if (tool.waitFor() != 0) {
                throw new IOException("jcmd failed");
            }
        }
    }

    private static void merge(int size) throws Exception {
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace, "-Xmx512m", "-XX:+ExitOnOutOfMemoryError");
            workspace.own(new FakeAgents(coordinator.url(), size));
            FleetOperations fleet = FleetOperations.on(coordinator);
            fleet.awaitAgents(size);
            long began = System.nanoTime();
            String id = fleet.run("thread-dump", Map.of("timeout", "90s"))
                    .path("id")
                    .asText();
            double collected = (System.nanoTime() - began) / 1e6;
            Samples merged = new Samples();
            for (int round = 0; round < 7; round++) {
                merged.add(Stopwatch.millis(() -> fleet.getText("/v1/operations/" + id + "/result")));
            }
            ResultTable.row(size, collected, merged.median(), merged.median() / size);
        }
    }
}
