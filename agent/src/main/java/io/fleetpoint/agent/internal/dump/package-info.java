/** Captures this JVM's threads for a fleet thread dump. */
@NullMarked
package io.fleetpoint.agent.internal.dump;

import org.jspecify.annotations.NullMarked;
