/** What a worker uses: {@link io.fleetpoint.agent.Fleetpoint}, its gates and their passes. */
@NullMarked
package io.fleetpoint.agent;

import org.jspecify.annotations.NullMarked;
