/** Who a caller is. */
@NullMarked
package io.fleetpoint.coordinator.access;

import org.jspecify.annotations.NullMarked;
