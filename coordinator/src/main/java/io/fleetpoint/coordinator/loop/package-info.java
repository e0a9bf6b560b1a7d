/**
 * Runs the core on the one event loop that also owns every socket. An adapter's state is touched only
 * on that loop, unless its class says otherwise.
 */
@NullMarked
package io.fleetpoint.coordinator.loop;

import org.jspecify.annotations.NullMarked;
