/** Gates a database's connections. */
@NullMarked
package io.fleetpoint.jdbc;

import org.jspecify.annotations.NullMarked;
