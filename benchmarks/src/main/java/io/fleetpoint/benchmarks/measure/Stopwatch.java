package io.fleetpoint.benchmarks.measure;

/** Times work by the wall clock. */
public final class Stopwatch {
    public interface Work {
        void run() throws Exception;
    }

    private Stopwatch() {}

    public static double millis(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
