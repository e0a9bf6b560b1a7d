/** Merges the agents' thread dumps and writes them as text, JSON or jstack output. */
@NullMarked
package io.fleetpoint.coordinator.dump;

import org.jspecify.annotations.NullMarked;
