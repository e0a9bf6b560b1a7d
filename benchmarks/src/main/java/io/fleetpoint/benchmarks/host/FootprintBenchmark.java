package io.fleetpoint.benchmarks.host;

import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.benchmarks.measure.ProcessStats;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.benchmarks.measure.Stopwatch;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Processes;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.io.IOException;
import java.util.List;

/** A host with the agent beside the same host alone, and the command line beside a JVM that prints hello. */
public final class FootprintBenchmark {
    private static final int ROUNDS = 15;
    private static final int SETTLED_ROUNDS = 3;

    private FootprintBenchmark() {}

    public static void run(List<String> unused) throws Exception {
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace);
            Thread.sleep(5000);
            ResultTable.heading("Host", "Until `main`, ms", "Resident, MB", "Threads");
            host("Alone", List.of());
            host("With an empty agent", SmallHost.emptyAgent());
            host("With the agent", SmallHost.agentOf(coordinator.url()));
            Samples hello = new Samples();
            Samples listing = new Samples();
            try (IdleAgents agents = new IdleAgents(coordinator.url(), 3)) {
                FleetOperations.on(coordinator).awaitAgents(agents.all().size());
                ProcessBuilder command = new ProcessBuilder(
                        "./fleetpoint", "agents", "-l", "name=bench-1", "--coordinator", coordinator.url());
                command.environment().put("JAVA_HOME", System.getProperty("java.home"));
                for (int round = 0; round < ROUNDS; round++) {
                    hello.add(Stopwatch.millis(() -> end(SmallHost.start(List.of(), 0))));
                    listing.add(Stopwatch.millis(() -> Processes.run(command)));
                }
            }
            System.out.println();
            ResultTable.heading("`fleetpoint agents`, ms", "Hello, ms", "Ratio");
            ResultTable.row(listing.median(), hello.median(), listing.median() / hello.median());
        }
    }

    private static void host(String label, List<String> options) throws Exception {
        Samples start = new Samples();
        Samples resident = new Samples();
        Samples threads = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            long began = System.nanoTime();
            Process host = SmallHost.start(options, 0);
            start.add((System.nanoTime() - began) / 1e6);
            if (round < SETTLED_ROUNDS) {
                Thread.sleep(4000);
                resident.add(ProcessStats.status(host.toHandle(), "VmRSS") / 1024.0);
                threads.add((double) ProcessStats.status(host.toHandle(), "Threads"));
            }
            end(host);
        }
        ResultTable.row(label, start.median(), resident.median(), Math.round(threads.median()));
    }

    private static void end(Process host) throws IOException, InterruptedException {
        host.getOutputStream().close();
        host.waitFor();
    }
}
