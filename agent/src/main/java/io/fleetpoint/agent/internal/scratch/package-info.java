/** Files that the JVM writes for an operation, and that must not outlast it. */
@NullMarked
package io.fleetpoint.agent.internal.scratch;

import org.jspecify.annotations.NullMarked;
