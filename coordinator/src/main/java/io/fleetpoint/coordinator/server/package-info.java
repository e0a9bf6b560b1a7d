/** Puts a node together: its settings, its data directory, and the adapters around the core. */
@NullMarked
package io.fleetpoint.coordinator.server;

import org.jspecify.annotations.NullMarked;
