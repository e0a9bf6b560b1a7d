/** The REST API's bodies, as records that Jackson maps. A null field is left out of the JSON. */
@NullMarked
package io.fleetpoint.coordinator.api;

import org.jspecify.annotations.NullMarked;
