/**
 * Durable state. It changes only in {@link io.fleetpoint.coordinator.core.ledger.Ledger#apply}, and only
 * as the record dictates, so every node that has applied the same records holds the same state.
 */
@NullMarked
package io.fleetpoint.coordinator.core.ledger;

import org.jspecify.annotations.NullMarked;
