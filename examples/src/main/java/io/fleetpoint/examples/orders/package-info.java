/** An ordinary Spring Boot service. It has no line of Fleetpoint's: the starter is on its class path. */
@NullMarked
package io.fleetpoint.examples.orders;

import org.jspecify.annotations.NullMarked;
