package io.fleetpoint.benchmarks.measure;

import java.util.List;

/** The sizes at which a benchmark measures. */
public final class Sizes {
    private Sizes() {}

    /** The arguments as numbers or, if there are none, the usual sizes. */
    public static List<Integer> of(List<String> arguments, Integer... usual) {
        return arguments.isEmpty()
                ? List.of(usual)
                : arguments.stream().map(Integer::valueOf).toList();
    }
}
