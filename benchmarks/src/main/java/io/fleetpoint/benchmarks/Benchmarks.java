package io.fleetpoint.benchmarks;

import io.fleetpoint.benchmarks.cluster.FailoverBenchmark;
import io.fleetpoint.benchmarks.cluster.SubmissionBenchmark;
import io.fleetpoint.benchmarks.stop.StopBenchmark;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs the benchmark that the first argument names, and gives it the rest. */
public final class Benchmarks {
    private interface Benchmark {
        void run(List<String> arguments) throws Exception;
    }

    private static final Map<String, Benchmark> ALL = new TreeMap<>(Map.of(
            "gate",
            arguments -> org.openjdk.jmh.Main.main(arguments.toArray(String[]::new)),
            "stop",
            StopBenchmark::run,
            "failover",
            FailoverBenchmark::run,
            "submissions",
            SubmissionBenchmark::run));

    private Benchmarks() {}

    public static void main(String[] args) throws Exception {
        Benchmark benchmark = args.length == 0 ? null : ALL.get(args[0]);
        if (benchmark == null) {
            System.err.println("usage: java -jar benchmarks.jar " + String.join("|", ALL.keySet()) + " [ARGUMENT...]");
            System.exit(2);
            return;
        }
        benchmark.run(List.of(args).subList(1, args.length));
    }
}
