/** A client of the coordinator's REST API. */
@NullMarked
package io.fleetpoint.harness.rest;

import org.jspecify.annotations.NullMarked;
