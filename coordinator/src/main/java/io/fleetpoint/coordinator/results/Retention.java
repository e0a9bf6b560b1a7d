package io.fleetpoint.coordinator.results;

import java.time.Duration;

/** Results go when they are older than {@code age}, and the oldest go when all exceed {@code bytes}. */
public record Retention(Duration age, long bytes) {
    public static final Retention DEFAULT = new Retention(Duration.ofDays(7), 50L << 30);
}
