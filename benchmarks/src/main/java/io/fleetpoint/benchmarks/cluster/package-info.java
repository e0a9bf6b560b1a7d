/** Three nodes: failover, throughput and growth. */
@NullMarked
package io.fleetpoint.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
