package io.fleetpoint.benchmarks.gate;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Sizes;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link GateBenchmark} under JMH on several numbers of threads and, from JDK 21 on, on virtual ones. */
public final class GateRuns {
    private GateRuns() {}

    /** The arguments are the numbers of threads. */
    public static void run(List<String> arguments) throws RunnerException {
        ResultTable.heading(
                "Threads",
                "Gate, ns",
                "Slot",
                "Fair `Semaphore`",
                "Read lock",
                "`poll()`",
                "Volatile read",
                "Bytes for each pass");
        for (int threads : Sizes.of(arguments, 1, 2, 8)) {
            measure(Integer.toString(threads), threads, "PLATFORM");
        }
        if (arguments.isEmpty() && Runtime.version().feature() >= 21) {
            measure("2 virtual", 2, "VIRTUAL");
        }
    }

    private static void measure(String label, int threads, String executor) throws RunnerException {
        Collection<RunResult> runs = new Runner(new OptionsBuilder()
                        .include(GateBenchmark.class.getSimpleName())
                        .threads(threads)
                        .jvmArgsAppend("-Djmh.executor=" + executor)
                        .addProfiler(GCProfiler.class)
                        .verbosity(VerboseMode.SILENT)
                        .shouldFailOnError(true)
                        .build())
                .run();
        Function<String, RunResult> named = name -> runs.stream()
                .filter(run -> run.getPrimaryResult().getLabel().equals(name))
                .findFirst()
                .orElseThrow();
        Stream<Object> scores = Stream.of("gate", "fencedSlot", "fairSemaphore", "readLock", "poll", "volatileRead")
                .map(name -> named.apply(name).getPrimaryResult().getScore());
        double bytes = requireNonNull(named.apply("gate").getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        ResultTable.row(Stream.of(Stream.of(label), scores, Stream.of(bytes))
                .flatMap(cells -> cells)
                .toArray());
    }
}
