/** One class for each command: its options, its help and its requests. */
@NullMarked
package io.fleetpoint.cli.command;

import org.jspecify.annotations.NullMarked;
