/**
 * Runs an operation's tasks on agents: in parallel, at a safepoint, or batch by batch. A new leader rebuilds each run.
 */
@NullMarked
package io.fleetpoint.coordinator.core.run;

import org.jspecify.annotations.NullMarked;
