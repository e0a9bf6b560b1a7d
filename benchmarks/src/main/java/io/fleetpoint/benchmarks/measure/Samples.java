package io.fleetpoint.benchmarks.measure;

import java.util.ArrayList;
import java.util.List;

/** Measurements in milliseconds. */
public final class Samples {
    private final List<Double> values = new ArrayList<>();

    public void add(double millis) {
        values.add(millis);
    }

    /** By the nearest-rank method. */
    public double percentile(double percent) {
        List<Double> sorted = values.stream().sorted().toList();
        return sorted.get(Math.max(0, (int) Math.ceil(percent / 100 * sorted.size()) - 1));
    }

    public double median() {
        return percentile(50);
    }

    /** The median and the 99th percentile, for a table. */
    @Override
    public String toString() {
        return values.isEmpty() ? "not run" : ResultTable.of(median()) + " / " + ResultTable.of(percentile(99));
    }
}
