package io.fleetpoint.cli.shell;

import java.util.function.Consumer;

/** Where requests to stop come from. */
public interface Signals {
    /** From now on, INT, TERM and HUP no longer end the process: their names go to the handler, on another thread. */
    void divert(Consumer<String> handler);
}
