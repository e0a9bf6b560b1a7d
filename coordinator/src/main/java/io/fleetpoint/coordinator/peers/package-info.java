/** Who the nodes of a cluster are, and the secret that they share. */
@NullMarked
package io.fleetpoint.coordinator.peers;

import org.jspecify.annotations.NullMarked;
