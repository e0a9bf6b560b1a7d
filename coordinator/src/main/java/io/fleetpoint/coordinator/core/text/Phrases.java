package io.fleetpoint.coordinator.core.text;

import io.fleetpoint.proto.Durations;
import io.fleetpoint.proto.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The pieces that the core's messages share. */
public final class Phrases {
    private static final int LISTED = 10;

    private Phrases() {}

    /** The first few in order, and how many more there are. */
    public static String some(Collection<String> items) {
        String head = items.stream().limit(LISTED).map(Text::oneLine).collect(Collectors.joining(", "));
        return items.size() > LISTED ? head + " and " + (items.size() - LISTED) + " more" : head;
    }

    /** The distinct values, sorted, for a message that lists what exists. */
    public static String known(Collection<String> values) {
        return values.isEmpty() ? "none" : some(new TreeSet<>(values));
    }

    public static String duration(long millis) {
        return Durations.format(Duration.ofMillis(millis));
    }
}
