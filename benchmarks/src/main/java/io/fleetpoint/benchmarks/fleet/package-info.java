/** The coordinators and agents that are measured. */
@NullMarked
package io.fleetpoint.benchmarks.fleet;

import org.jspecify.annotations.NullMarked;
