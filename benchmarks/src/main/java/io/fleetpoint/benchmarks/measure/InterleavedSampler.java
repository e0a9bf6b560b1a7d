package io.fleetpoint.benchmarks.measure;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Measures several things in alternating turns, so that all meet the same noise, after each has had the same time to warm up. */
public final class InterleavedSampler {
    private static final int ROUNDS_A_TURN = 10;
    private static final long WARM_UP_NANOS = 20_000_000_000L;

    private final Map<Callable<Double>, Samples> contenders = new LinkedHashMap<>();

    /** The samples fill when {@link #run} does. */
    public Samples add(Callable<Double> millis) {
        Samples samples = new Samples();
        contenders.put(millis, samples);
        return samples;
    }

    public Samples time(Stopwatch.Work work) {
        return add(() -> Stopwatch.millis(work));
    }

    public void run(int turns) throws Exception {
        for (Callable<Double> contender : contenders.keySet()) {
            for (long began = System.nanoTime(); System.nanoTime() - began < WARM_UP_NANOS; ) {
                contender.call();
            }
        }
        for (int turn = 0; turn < turns; turn++) {
            for (Map.Entry<Callable<Double>, Samples> contender : contenders.entrySet()) {
                for (int round = 0; round < ROUNDS_A_TURN; round++) {
                    contender.getValue().add(contender.getKey().call());
                }
            }
        }
    }
}
