/** The demo: a small bank whose branches are worker JVMs, and an audit that adds up only inside a pause. */
@NullMarked
package io.fleetpoint.cli.demo;

import org.jspecify.annotations.NullMarked;
