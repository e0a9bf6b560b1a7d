/**
 * Grows a servlet container's thread pool while its requests wait at gates.
 *
 * <p>This package is for Fleetpoint's own artifacts, which are released together. Applications must not use it: it
 * may change in any release.
 */
@NullMarked
package io.fleetpoint.calls.support.pool;

import org.jspecify.annotations.NullMarked;
