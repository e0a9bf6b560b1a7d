/**
 * The gating of consumers that the consumer wrapper and the starter share.
 *
 * <p>This package is for Fleetpoint's own artifacts, which are released together. Applications must not use it: it
 * may change in any release.
 */
@NullMarked
package io.fleetpoint.kafka.support;

import org.jspecify.annotations.NullMarked;
