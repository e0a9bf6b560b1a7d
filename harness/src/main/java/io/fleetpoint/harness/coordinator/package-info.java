/** One coordinator or a cluster of them, run from the real jar. */
@NullMarked
package io.fleetpoint.harness.coordinator;

import org.jspecify.annotations.NullMarked;
