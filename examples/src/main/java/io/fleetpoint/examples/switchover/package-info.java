/** Drives the orders service through switchovers of its database, and measures what its open gates cost. */
@NullMarked
package io.fleetpoint.examples.switchover;

import org.jspecify.annotations.NullMarked;
