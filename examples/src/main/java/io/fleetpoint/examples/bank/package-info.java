/** An ordinary Spring Boot service that calls others like it. It has no line of Fleetpoint's. */
@NullMarked
package io.fleetpoint.examples.bank;

import org.jspecify.annotations.NullMarked;
