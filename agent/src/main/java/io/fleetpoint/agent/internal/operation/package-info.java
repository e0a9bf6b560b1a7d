/** The bodies of operations: one class for each type. */
@NullMarked
package io.fleetpoint.agent.internal.operation;

import org.jspecify.annotations.NullMarked;
