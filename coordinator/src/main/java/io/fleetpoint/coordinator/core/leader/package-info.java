/** Puts the leader's parts together, and routes requests, agents' frames and applied records to them. */
@NullMarked
package io.fleetpoint.coordinator.core.leader;

import org.jspecify.annotations.NullMarked;
