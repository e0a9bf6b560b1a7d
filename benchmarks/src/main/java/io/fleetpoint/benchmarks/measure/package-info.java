/** Takes samples and prints them. */
@NullMarked
package io.fleetpoint.benchmarks.measure;

import org.jspecify.annotations.NullMarked;
