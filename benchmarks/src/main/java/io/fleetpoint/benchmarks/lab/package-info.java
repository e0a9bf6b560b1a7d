/** What the benchmarks share: real coordinator processes, a REST client, and statistics. */
@NullMarked
package io.fleetpoint.benchmarks.lab;

import org.jspecify.annotations.NullMarked;
