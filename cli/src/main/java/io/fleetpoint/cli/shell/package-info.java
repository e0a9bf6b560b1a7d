/** What a command shares with whoever started it: streams, environment, signals and the exit status. */
@NullMarked
package io.fleetpoint.cli.shell;

import org.jspecify.annotations.NullMarked;
