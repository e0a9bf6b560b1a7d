/** What lets any node answer anyone: finding the leader, and passing requests and links on to it. Used on the loop. */
@NullMarked
package io.fleetpoint.coordinator.relay;

import org.jspecify.annotations.NullMarked;
