/** The types of operation, as data, and the checks that turn a request into a spec. */
@NullMarked
package io.fleetpoint.coordinator.core.catalogue;

import org.jspecify.annotations.NullMarked;
