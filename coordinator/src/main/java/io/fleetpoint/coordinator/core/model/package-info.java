/** The values that cross the core's edge: events and requests going in, effects and replies coming out. */
@NullMarked
package io.fleetpoint.coordinator.core.model;

import org.jspecify.annotations.NullMarked;
