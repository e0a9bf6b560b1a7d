/**
 * The gating of HTTP requests and tasks that the servlet filter, the Vert.x handler, the starter and the weaver share.
 *
 * <p>This package is for Fleetpoint's own artifacts, which are released together. Applications must not use it: it
 * may change in any release.
 */
@NullMarked
package io.fleetpoint.calls.support;

import org.jspecify.annotations.NullMarked;
