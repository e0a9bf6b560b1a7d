/**
 * Durable state. It changes only in {@link io.fleetpoint.coordinator.core.state.DurableState#apply}, and only as the
 * record dictates, so every node that has applied the same records holds the same state.
 */
@NullMarked
package io.fleetpoint.coordinator.core.state;

import org.jspecify.annotations.NullMarked;
