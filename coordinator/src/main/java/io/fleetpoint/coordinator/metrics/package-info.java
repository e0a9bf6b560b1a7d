/** The Prometheus metrics. No label's values are unbounded. */
@NullMarked
package io.fleetpoint.coordinator.metrics;

import org.jspecify.annotations.NullMarked;
