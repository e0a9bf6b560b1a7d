/** Starts child processes, gives them ports and a directory, and ends them. */
@NullMarked
package io.fleetpoint.harness.process;

import org.jspecify.annotations.NullMarked;
