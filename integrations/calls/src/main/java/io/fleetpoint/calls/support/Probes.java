package io.fleetpoint.calls.support;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The paths that an HTTP gate leaves alone. Each covers itself and everything beneath it. */
public final class Probes {
    public static final List<String> USUAL =
            List.of("/actuator", "/health", "/healthz", "/livez", "/readyz", "/metrics");

    private static final int MAX_PATHS = 64;

    private final String[] paths;

    public Probes(Collection<String> paths) {
        if (paths.size() > MAX_PATHS) {
            throw new IllegalArgumentException(paths.size() + " ungated paths are too many; the limit is " + MAX_PATHS);
        }
        this.paths = paths.stream().map(Probes::check).toArray(String[]::new);
    }

    /** Paths with commas between them; the usual ones for null. */
    public static Probes parse(@Nullable String paths) {
        return new Probes(
                paths == null
                        ? USUAL
                        : Arrays.stream(paths.split(","))
                                .map(String::strip)
                                .filter(path -> !path.isEmpty())
                                .toList());
    }

    /** The path must be decoded and normalised, or {@code /health/../orders} would slip through. */
    public boolean cover(String path) {
        for (String probe : paths) {
            if (path.startsWith(probe) && (path.length() == probe.length() || path.charAt(probe.length()) == '/')) {
                return true;
            }
        }
        return false;
    }

    private static String check(String path) {
        if (!path.startsWith("/") || path.endsWith("/") || path.contains("*")) {
            throw new IllegalArgumentException("the ungated path '" + path
                    + "' must look like /health, with no * and no final slash; it covers everything beneath it");
        }
        return path;
    }
}
