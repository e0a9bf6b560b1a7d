package io.fleetpoint.cli.client;

import java.io.IOException;
import java.io.InputStream;

/** Takes a body as it arrives, however large it is. */
public interface Sink {
    /** Reads the body to its end and returns its length in bytes. */
    long accept(InputStream body) throws IOException;
}
