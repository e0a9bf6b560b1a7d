/** The console's files, which are plain modules in the jar. */
@NullMarked
package io.fleetpoint.coordinator.console;

import org.jspecify.annotations.NullMarked;
