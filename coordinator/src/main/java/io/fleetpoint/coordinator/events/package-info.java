/** The recent changes, kept so that a stream of them can be resumed on any node. */
@NullMarked
package io.fleetpoint.coordinator.events;

import org.jspecify.annotations.NullMarked;
