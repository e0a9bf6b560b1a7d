/** The rules for text that crosses a process boundary, shared by the agent and the coordinator. */
@NullMarked
package io.fleetpoint.proto;

import org.jspecify.annotations.NullMarked;
