/** What the data source wrapper, the starter and the weaver share. Not for applications. */
@NullMarked
package io.fleetpoint.jdbc.internal;

import org.jspecify.annotations.NullMarked;
