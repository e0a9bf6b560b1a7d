/** Which waiting operation starts next, and the callers who wait for them. */
@NullMarked
package io.fleetpoint.coordinator.core.queue;

import org.jspecify.annotations.NullMarked;
