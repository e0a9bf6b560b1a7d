/** What the agent does for each type of operation. Start at {@code OperationHandlers}. */
@NullMarked
package io.fleetpoint.agent.internal.operation;

import org.jspecify.annotations.NullMarked;
