/** Lends threads to servlet containers while their requests wait at gates. Not for applications. */
@NullMarked
package io.fleetpoint.calls.internal.pool;

import org.jspecify.annotations.NullMarked;
