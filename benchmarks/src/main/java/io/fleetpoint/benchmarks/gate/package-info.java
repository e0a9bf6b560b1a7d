/** The cost of an open gate. */
@NullMarked
package io.fleetpoint.benchmarks.gate;

import org.jspecify.annotations.NullMarked;
