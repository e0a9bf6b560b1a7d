package io.fleetpoint.coordinator.core.model;

/**
 * The time, as the core is told it.
 *
 * @param nanos a monotonic clock, which every promise is measured on
 * @param wallMillis the time of day, which only dates history and expires queued work
 */
public record Moment(long nanos, long wallMillis) {}
