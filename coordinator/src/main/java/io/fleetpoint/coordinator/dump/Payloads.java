package io.fleetpoint.coordinator.dump;

import io.fleetpoint.coordinator.api.Report;
import java.io.IOException;
import java.io.InputStream;

/** Where the agents' payloads are stored. */
@FunctionalInterface
public interface Payloads {
    /** Opens the payload of a result that has one. The caller closes it. */
    InputStream open(Report.AgentResult result) throws IOException;
}
