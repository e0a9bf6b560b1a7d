/** The leader's soft state about agents: who is connected, and what they last said. A new leader starts with none. */
@NullMarked
package io.fleetpoint.coordinator.core.presence;

import org.jspecify.annotations.NullMarked;
