package io.fleetpoint.coordinator.dump;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One measure over the replicas of a service. A replica that was never added counts as zero. */
final class CohortValues {
    private final List<Double> values = new ArrayList<>();
    private boolean sorted = true;
    private double sum;

    void add(double value) {
        values.add(value);
        sum += value;
        sorted = false;
    }

    double sum() {
        return sum;
    }

    /** The value of this rank, from 0 for the largest. */
    double ranked(int rank) {
        if (!sorted) {
            values.sort(Comparator.reverseOrder());
            sorted = true;
        }
        return rank < values.size() ? values.get(rank) : 0;
    }

    /** The largest value that is left when one of this size is taken out. */
    double largestExcept(double own) {
        return ranked(0) > own ? ranked(0) : ranked(1);
    }
}
