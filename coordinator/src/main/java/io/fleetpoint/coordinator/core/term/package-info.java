/** What a leader's parts work with during its term: the clock, the way to emit effects, and the callers who wait. */
@NullMarked
package io.fleetpoint.coordinator.core.term;

import org.jspecify.annotations.NullMarked;
