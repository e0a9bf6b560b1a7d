/**
 * The coordinator's decisions. Events and the time go in, effects come out; nothing in this package or
 * below has a thread, a clock or any I/O. All calls come from one thread, one at a time.
 */
@NullMarked
package io.fleetpoint.coordinator.core;

import org.jspecify.annotations.NullMarked;
