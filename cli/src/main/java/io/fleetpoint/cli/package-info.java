/** The entry point of the runnable jar. */
@NullMarked
package io.fleetpoint.cli;

import org.jspecify.annotations.NullMarked;
