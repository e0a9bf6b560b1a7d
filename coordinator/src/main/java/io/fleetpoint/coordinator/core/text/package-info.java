/** Wording that the core's messages share. */
@NullMarked
package io.fleetpoint.coordinator.core.text;

import org.jspecify.annotations.NullMarked;
