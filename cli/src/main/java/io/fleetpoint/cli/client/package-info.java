/** A small blocking client of the REST API that rides through restarts and failovers. */
@NullMarked
package io.fleetpoint.cli.client;

import org.jspecify.annotations.NullMarked;
