/** Decides which waiting operation starts next, and whether it may start at all. */
@NullMarked
package io.fleetpoint.coordinator.core.schedule;

import org.jspecify.annotations.NullMarked;
