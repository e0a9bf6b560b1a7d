/** Shared with the Spring Boot starter. Not for applications. */
@NullMarked
package io.fleetpoint.kafka.internal;

import org.jspecify.annotations.NullMarked;
