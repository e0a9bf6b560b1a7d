/**
 * A pause, from closing the gates to its receipt. Start at {@link io.fleetpoint.coordinator.core.pause.PauseState}.
 */
@NullMarked
package io.fleetpoint.coordinator.core.pause;

import org.jspecify.annotations.NullMarked;
