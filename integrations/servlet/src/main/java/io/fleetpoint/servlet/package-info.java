/** Gates the requests of a Jakarta servlet container. */
@NullMarked
package io.fleetpoint.servlet;

import org.jspecify.annotations.NullMarked;
