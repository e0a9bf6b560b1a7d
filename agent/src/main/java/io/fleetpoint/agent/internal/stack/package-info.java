/** One thread's stack, at a bounded cost to the host. */
@NullMarked
package io.fleetpoint.agent.internal.stack;

import org.jspecify.annotations.NullMarked;
