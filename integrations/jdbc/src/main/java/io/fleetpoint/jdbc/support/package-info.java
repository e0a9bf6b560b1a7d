/**
 * The gating of connections that the data source wrapper, the starter and the weaver share.
 *
 * <p>This package is for Fleetpoint's own artifacts, which are released together. Applications must not use it: it
 * may change in any release.
 */
@NullMarked
package io.fleetpoint.jdbc.support;

import org.jspecify.annotations.NullMarked;
