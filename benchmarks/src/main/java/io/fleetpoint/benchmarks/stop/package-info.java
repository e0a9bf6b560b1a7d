/** How long a fleet stands still. */
@NullMarked
package io.fleetpoint.benchmarks.stop;

import org.jspecify.annotations.NullMarked;
