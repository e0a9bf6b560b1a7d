/** Kubernetes label selectors, over agents. */
@NullMarked
package io.fleetpoint.coordinator.core.selector;

import org.jspecify.annotations.NullMarked;
