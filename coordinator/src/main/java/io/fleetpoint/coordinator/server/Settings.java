package io.fleetpoint.coordinator.server;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.proto.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a server is set up.
 *
 * @param host a name or an address, without brackets
 * @param port 0 takes a free one
 * @param advertise the URL at which others reach this node; null for the address that it listens on
 * @param insecure whether it may listen beyond loopback although it checks no tokens
 */
public record Settings(
        String host, int port, @Nullable String advertise, Path dataDir, String nodeId, boolean insecure) {
    /**
     * One setting: the flag {@code --name}, the key {@code name} in the YAML file, and {@link #variable()}.
     *
     * @param label what its value is, for help texts; null for a switch, whose value is true or false
     */
    public record Option(
            String name, @Nullable String label, @Nullable String defaultValue, String description) {
        public String variable() {
            return "FLEETPOINT_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
        }
    }

    private static final Option LISTEN = new Option(
            "listen", "HOST:PORT", "127.0.0.1:7420", "Where to serve REST and agents. Port 0 takes a free one.");
    private static final Option ADVERTISE = new Option(
            "advertise", "URL", null, "The URL at which others reach this node, if it is not the listen address.");
    private static final Option DATA_DIR =
            new Option("data-dir", "DIR", "./fleetpoint-data", "Where the log and the results are kept.");
    private static final Option CONFIG =
            new Option("config", "FILE", null, "A YAML file whose keys are the names of these options.");
    private static final Option NODE_ID =
            new Option("node-id", "ID", "local", "This node's name. A data directory keeps the one it began with.");
    private static final Option INSECURE = new Option(
            "insecure", null, "false", "Listen beyond loopback, though anyone who connects can then pause the fleet.");

    public static final List<Option> OPTIONS = List.of(LISTEN, ADVERTISE, DATA_DIR, CONFIG, NODE_ID, INSECURE);

    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+)):(\\d{1,5})");
    private static final Pattern NODE = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");

    /**
     * Takes each setting from the flags, else the environment, else the YAML file, else its default.
     *
     * @param flags the values given on the command line, by {@link Option#name()}
     * @throws StartupException if a value or the file is wrong
     */
    public static Settings load(Map<String, String> flags, Map<String, String> env) {
        Map<String, Given> given = new HashMap<>();
        for (Option option : OPTIONS) {
            String variable = env.get(option.variable());
            if (variable != null && !variable.isEmpty()) {
                given.put(option.name(), new Given(variable, option.variable()));
            }
        }
        flags.forEach((name, value) -> {
            if (OPTIONS.stream().noneMatch(option -> option.name().equals(name))) {
                throw new StartupException("unknown option " + Text.quote("--" + name));
            }
            given.put(name, new Given(value, "--" + name));
        });
        Given config = given.get(CONFIG.name());
        if (config != null) {
            List<String> keys = OPTIONS.stream()
                    .filter(o -> !o.equals(CONFIG))
                    .map(Option::name)
                    .toList();
            ConfigFile.read(path(config), keys).forEach(given::putIfAbsent);
        }
        Function<Option, Given> valueOf = option ->
                given.computeIfAbsent(option.name(), name -> new Given(requireNonNull(option.defaultValue()), name));

        Matcher listen = address(valueOf.apply(LISTEN));
        Given advertise = given.get(ADVERTISE.name());
        return new Settings(
                Objects.requireNonNullElse(listen.group(1), listen.group(2)),
                Integer.parseInt(listen.group(3)),
                advertise == null ? null : url(advertise),
                path(valueOf.apply(DATA_DIR)),
                nodeId(valueOf.apply(NODE_ID)),
                isOn(valueOf.apply(INSECURE)));
    }

    private static Matcher address(Given given) {
        Matcher address = ADDRESS.matcher(given.text());
        if (!address.matches() || Integer.parseInt(address.group(3)) > 65_535) {
            throw given.isNot("HOST:PORT with a port up to 65535, such as 127.0.0.1:7420 or [::1]:7420");
        }
        return address;
    }

    private static String url(Given given) {
        String expected = "a URL such as http://fleetpoint.internal:7420";
        try {
            URI url = new URI(given.text());
            if (url.getHost() == null || !("http".equals(url.getScheme()) || "https".equals(url.getScheme()))) {
                throw given.isNot(expected);
            }
            return given.text().replaceFirst("/$", "");
        } catch (URISyntaxException e) {
            throw given.isNot(expected);
        }
    }

    private static Path path(Given given) {
        if (given.text().isBlank()) {
            throw given.isNot("a path");
        }
        try {
            return Path.of(given.text());
        } catch (InvalidPathException e) {
            throw given.isNot("a path");
        }
    }

    private static String nodeId(Given given) {
        if (!NODE.matcher(given.text()).matches()) {
            throw given.isNot("1 to 63 ASCII letters, digits or _ . -, starting with a letter or a digit");
        }
        return given.text();
    }

    private static boolean isOn(Given given) {
        return switch (given.text()) {
            case "true" -> true;
            case "false" -> false;
            default -> throw given.isNot("true or false");
        };
    }
}
