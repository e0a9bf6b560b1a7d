package io.fleetpoint.benchmarks.stop;

import java.io.IOException;

/** Another way to stop some idle workers and let them go. */
interface Baseline extends AutoCloseable {
    void stopAndResume() throws Exception;

    @Override
    void close() throws IOException;
}
