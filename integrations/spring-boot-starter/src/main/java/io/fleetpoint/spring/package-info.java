/** Gates a Spring Boot application from its fleetpoint.* properties. */
@NullMarked
package io.fleetpoint.spring;

import org.jspecify.annotations.NullMarked;
