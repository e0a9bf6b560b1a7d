/** One state machine for each open stage. They are soft state: a new leader rebuilds them from the ledger. */
@NullMarked
package io.fleetpoint.coordinator.core.stage;

import org.jspecify.annotations.NullMarked;
