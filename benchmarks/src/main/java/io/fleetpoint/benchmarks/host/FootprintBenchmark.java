package io.fleetpoint.benchmarks.host;

import io.fleetpoint.benchmarks.lab.Agents;
import io.fleetpoint.benchmarks.lab.Coordinator;
import io.fleetpoint.benchmarks.lab.Figures;
import io.fleetpoint.benchmarks.lab.Host;
import io.fleetpoint.benchmarks.lab.Jvm;
import io.fleetpoint.benchmarks.lab.Samples;
import java.io.IOException;
import java.util.List;

/** A host with the agent beside the same host alone, and the command line beside a JVM that prints hello. */
public final class FootprintBenchmark {
    private static final int ROUNDS = 15;
    private static final int SETTLED_ROUNDS = 3;

    private FootprintBenchmark() {}

    public static void run(List<String> unused) throws Exception {
        try (Coordinator coordinator = Coordinator.single()) {
            Thread.sleep(5000);
            Figures.heading("Host", "Until `main`, ms", "Resident, MB", "Threads");
            host("Alone", List.of());
            host("With an empty agent", Host.emptyAgent());
            host("With the agent", Host.agentOf(coordinator.url()));
            Samples hello = new Samples();
            Samples listing = new Samples();
            try (Agents agents = new Agents(coordinator.url(), 3)) {
                coordinator.rest().awaitAgents(agents.all().size());
                ProcessBuilder command = new ProcessBuilder(
                        "./fleetpoint", "agents", "-l", "name=bench-1", "--coordinator", coordinator.url());
                command.environment().put("JAVA_HOME", System.getProperty("java.home"));
                for (int round = 0; round < ROUNDS; round++) {
                    hello.add(Figures.millis(() -> end(Host.start(List.of(), 0))));
                    listing.add(Figures.millis(() -> Jvm.finish(command)));
                }
            }
            System.out.println();
            Figures.heading("`fleetpoint agents`, ms", "Hello, ms", "Ratio");
            Figures.row(listing.median(), hello.median(), listing.median() / hello.median());
        }
    }

    private static void host(String label, List<String> options) throws Exception {
        Samples start = new Samples();
        Samples resident = new Samples();
        Samples threads = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            long began = System.nanoTime();
            Process host = Host.start(options, 0);
            start.add((System.nanoTime() - began) / 1e6);
            if (round < SETTLED_ROUNDS) {
                Thread.sleep(4000);
                resident.add(Jvm.status(host.toHandle(), "VmRSS") / 1024.0);
                threads.add((double) Jvm.status(host.toHandle(), "Threads"));
            }
            end(host);
        }
        Figures.row(label, start.median(), resident.median(), Math.round(threads.median()));
    }

    private static void end(Process host) throws IOException, InterruptedException {
        host.getOutputStream().close();
        host.waitFor();
    }
}
