package io.fleetpoint.agent;

import java.time.Duration;

/**
 * One gate at one moment.
 *
 * @param refused work turned away since the agent started
 * @param oldestPass zero if nothing is inside
 */
public record GateFigures(String name, int inside, int waiting, long refused, Duration oldestPass) {}
