/** Gates the requests of Vert.x Web. */
@NullMarked
package io.fleetpoint.vertx;

import org.jspecify.annotations.NullMarked;
