/** Backs up three banks while they transfer money to each other. */
@NullMarked
package io.fleetpoint.examples.snapshot;

import org.jspecify.annotations.NullMarked;
