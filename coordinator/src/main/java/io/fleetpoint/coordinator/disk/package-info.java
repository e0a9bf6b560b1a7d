/** Writing files so that they survive a crash. */
@NullMarked
package io.fleetpoint.coordinator.disk;

import org.jspecify.annotations.NullMarked;
