/**
 * What the bundled protobuf gets in place of the JDK's logging, by relocation. Touching the real thing would
 * install the default log manager before the host has chosen its own.
 */
@NullMarked
package io.fleetpoint.agent.internal.silent;

import org.jspecify.annotations.NullMarked;
