/** Measurements of Fleetpoint beside its yardsticks. Compare figures only within one run. */
@NullMarked
package io.fleetpoint.benchmarks;

import org.jspecify.annotations.NullMarked;
