/** The results that are text from HotSpot's diagnostic commands. */
@NullMarked
package io.fleetpoint.coordinator.printout;

import org.jspecify.annotations.NullMarked;
