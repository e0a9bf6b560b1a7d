package io.fleetpoint.coordinator.peers;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.security.Security;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where something listens.
 *
 * @param host a name or an address, without brackets
 */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+)):(\\d{1,5})");

    /** Empty unless the text is {@code HOST:PORT}. */
    public static Optional<Address> parse(String text) {
        Matcher form = FORM.matcher(text);
        return !form.matches() || Integer.parseInt(form.group(3)) > 65_535
                ? Optional.empty()
                : Optional.of(new Address(
                        Objects.requireNonNullElse(form.group(1), form.group(2)), Integer.parseInt(form.group(3))));
    }

    /**
     * Has this JVM and gRPC remember a name's address, or that it has none, for one second in place of thirty.
     * It must come before the first look-up.
     */
    public static void expectNamesToMove() {
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        System.getProperties().putIfAbsent("networkaddress.cache.ttl", "1");
    }

    /** Returns this address, or throws why this machine cannot listen on it. */
    public Address checkFree() throws IOException {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(host, port));
            return this;
        }
    }

    /** Judged by its spelling alone, since a name may not resolve yet, or may resolve differently later. */
    public boolean isLoopback() {
        return host.matches("(?i)localhost|127(\\.\\d{1,3}){3}|::1");
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
