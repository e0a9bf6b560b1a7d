/** An agent's settings: where they come from, and what they may be. */
@NullMarked
package io.fleetpoint.agent.internal.settings;

import org.jspecify.annotations.NullMarked;
