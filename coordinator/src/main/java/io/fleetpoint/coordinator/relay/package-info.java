/**
 * Lets any node answer any caller: finds the leader, passes requests and links on to it, and fetches other nodes'
 * results. Used on the loop.
 */
@NullMarked
package io.fleetpoint.coordinator.relay;

import org.jspecify.annotations.NullMarked;
