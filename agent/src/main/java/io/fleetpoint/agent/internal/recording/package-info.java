/** Removes events from flight recordings. */
@NullMarked
package io.fleetpoint.agent.internal.recording;

import org.jspecify.annotations.NullMarked;
