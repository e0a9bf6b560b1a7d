/** Runs Fleetpoint in real processes, and knows it only by its jars and its REST API. Each package uses only
 * earlier ones: this one, {@code rest}, {@code process}, {@code coordinator}, {@code load}. */
@NullMarked
package io.fleetpoint.harness;

import org.jspecify.annotations.NullMarked;
