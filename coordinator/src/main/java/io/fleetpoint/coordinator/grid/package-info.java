/** Hazelcast, as a bounded store of encrypted values that every node of a cluster holds a copy of. */
@NullMarked
package io.fleetpoint.coordinator.grid;

import org.jspecify.annotations.NullMarked;
