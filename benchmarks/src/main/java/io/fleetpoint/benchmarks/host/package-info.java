/** What Fleetpoint costs the JVMs that it lives in, looks at and is run from. */
@NullMarked
package io.fleetpoint.benchmarks.host;

import org.jspecify.annotations.NullMarked;
