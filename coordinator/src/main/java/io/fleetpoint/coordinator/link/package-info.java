/** The agents' side of the server: their WebSockets, and the uploads of their results. */
@NullMarked
package io.fleetpoint.coordinator.link;

import org.jspecify.annotations.NullMarked;
