package io.fleetpoint.coordinator.results;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** The files of the other nodes. */
@FunctionalInterface
public interface PeerResults {
    /** Blocks. Empty if that node has no such file; throws if it cannot say. The caller closes the stream. */
    Optional<InputStream> open(String node, ResultFile file) throws IOException;
}
