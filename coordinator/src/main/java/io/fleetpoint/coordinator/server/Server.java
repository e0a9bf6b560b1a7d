package io.fleetpoint.coordinator.server;

/** A running node. */
public final class Server implements AutoCloseable {
    private final String url;

    private Server(String url) {
        this.url = url;
    }

    /** Returns once the node leads and listens, or throws a {@link StartupException}. */
    public static Server start(Settings settings) {
        throw new StartupException("this build has no adapters to serve " + settings.host() + " with");
    }

    /** Where it listens, such as {@code http://127.0.0.1:7420}. */
    public String url() {
        return url;
    }

    @Override
    public void close() {}
}
