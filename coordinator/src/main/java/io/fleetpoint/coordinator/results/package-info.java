/** What is too bulky for the log: operations' reports and agents' payloads, as files in the data directory. */
@NullMarked
package io.fleetpoint.coordinator.results;

import org.jspecify.annotations.NullMarked;
