/** Holding a pause around a command: the lease, its renewals and the command's processes. */
@NullMarked
package io.fleetpoint.cli.pause;

import org.jspecify.annotations.NullMarked;
