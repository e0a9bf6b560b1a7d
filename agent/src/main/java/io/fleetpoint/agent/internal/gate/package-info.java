/** Gates and passes: who is inside, who waits, and when a paused gate is empty. */
@NullMarked
package io.fleetpoint.agent.internal.gate;

import org.jspecify.annotations.NullMarked;
