/** What the HTTP gates share. Not for applications. */
@NullMarked
package io.fleetpoint.calls.internal;

import org.jspecify.annotations.NullMarked;
