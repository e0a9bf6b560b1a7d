/**
 * Which agents are connected, how they join and leave, and what they last said. A new leader starts with none of it.
 */
@NullMarked
package io.fleetpoint.coordinator.core.agents;

import org.jspecify.annotations.NullMarked;
