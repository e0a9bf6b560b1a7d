/** The REST API. {@link io.fleetpoint.coordinator.http.Routes} lists it, and {@code openapi.yaml} describes it. */
@NullMarked
package io.fleetpoint.coordinator.http;

import org.jspecify.annotations.NullMarked;
