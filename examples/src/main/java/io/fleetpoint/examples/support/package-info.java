/** What the examples share. */
@NullMarked
package io.fleetpoint.examples.support;

import org.jspecify.annotations.NullMarked;
