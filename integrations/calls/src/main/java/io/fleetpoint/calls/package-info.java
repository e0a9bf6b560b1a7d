/** Carries passes into outgoing calls and executors. */
@NullMarked
package io.fleetpoint.calls;

import org.jspecify.annotations.NullMarked;
