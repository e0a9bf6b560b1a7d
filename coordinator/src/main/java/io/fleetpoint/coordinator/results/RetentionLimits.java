package io.fleetpoint.coordinator.results;

import java.time.Duration;

/** Ended operations' results go at this age, or sooner to keep all within {@code bytes} and four fifths of the disk. */
public record RetentionLimits(Duration age, long bytes) {
    public static final RetentionLimits DEFAULT = new RetentionLimits(Duration.ofDays(7), 50L << 30);
}
