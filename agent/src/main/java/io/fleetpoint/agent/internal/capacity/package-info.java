/** How much waiting work this JVM can bear. */
@NullMarked
package io.fleetpoint.agent.internal.capacity;

import org.jspecify.annotations.NullMarked;
