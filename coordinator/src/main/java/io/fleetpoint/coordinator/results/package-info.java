/** What is too bulky for the log: operations' reports and agents' payloads, as files, and where else to find them. */
@NullMarked
package io.fleetpoint.coordinator.results;

import org.jspecify.annotations.NullMarked;
