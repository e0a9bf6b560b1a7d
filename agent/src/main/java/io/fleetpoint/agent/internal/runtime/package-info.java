/** The threads, the clock and the lock around the pure protocol. */
@NullMarked
package io.fleetpoint.agent.internal.runtime;

import org.jspecify.annotations.NullMarked;
