/** Sends HTTP requests to the applications that are paused. */
@NullMarked
package io.fleetpoint.harness.load;

import org.jspecify.annotations.NullMarked;
