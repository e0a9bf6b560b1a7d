/** Starts the examples' processes on loopback, and stops them again. */
@NullMarked
package io.fleetpoint.examples.lab;

import org.jspecify.annotations.NullMarked;
