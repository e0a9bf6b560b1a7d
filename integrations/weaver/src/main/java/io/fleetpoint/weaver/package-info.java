/** Weaves gates into an application as its classes load. */
@NullMarked
package io.fleetpoint.weaver;

import org.jspecify.annotations.NullMarked;
