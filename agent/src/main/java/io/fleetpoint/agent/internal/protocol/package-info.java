/** The agent's half of the protocol. It has no threads, clock or I/O: time is an argument, and the rest are ports. */
@NullMarked
package io.fleetpoint.agent.internal.protocol;

import org.jspecify.annotations.NullMarked;
