package io.fleetpoint.agent.internal.silent;

/** The methods that protobuf calls. None does anything. */
public final class Logger {
    private static final Logger SILENT = new Logger();

    private Logger() {}

    public static Logger getLogger(String name) {
        return SILENT;
    }

    public void warning(String message) {}

    public void log(Level level, String message) {}

    public void log(Level level, String message, Throwable thrown) {}
}
