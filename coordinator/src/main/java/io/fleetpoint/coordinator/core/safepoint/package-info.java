/** The leader's half of a safepoint: closing, sealing, renewing and resuming its participants. */
@NullMarked
package io.fleetpoint.coordinator.core.safepoint;

import org.jspecify.annotations.NullMarked;
