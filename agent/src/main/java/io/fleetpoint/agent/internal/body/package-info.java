/** The bodies of operations: one class for each type. */
@NullMarked
package io.fleetpoint.agent.internal.body;

import org.jspecify.annotations.NullMarked;
