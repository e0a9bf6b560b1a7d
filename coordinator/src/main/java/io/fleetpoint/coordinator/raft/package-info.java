/** The durable log and the election. Nothing outside this package knows that they are Ratis. */
@NullMarked
package io.fleetpoint.coordinator.raft;

import org.jspecify.annotations.NullMarked;
