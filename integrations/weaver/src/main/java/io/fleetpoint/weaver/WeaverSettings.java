package io.fleetpoint.weaver;

import io.fleetpoint.calls.support.UngatedPaths;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to weave.
 *
 * @param gates each gate's method patterns, which are none for {@code http} and {@code jdbc}
 * @param waitingLimit how many threads may wait, if the user has said
 */
record WeaverSettings(Map<String, List<MethodPattern>> gates, OptionalInt waitingLimit, UngatedPaths ungatedPaths) {
    static final String HTTP = "http";
    static final String JDBC = "jdbc";

    private static final int MAX_CHARS = 8192;
    private static final Pattern GATE = Pattern.compile("[A-Za-z0-9_.:/@+-]{1,128}");

    static WeaverSettings read(
            Function<String, @Nullable String> properties, Function<String, @Nullable String> environment) {
        BiFunction<String, String, Optional<String>> setting = (property, variable) -> Stream.of(
                        properties.apply("fleetpoint." + property), environment.apply("FLEETPOINT_" + variable))
                .filter(text -> text != null && !text.isBlank())
                .findFirst();
        Map<String, List<MethodPattern>> gates =
                gates(setting.apply("gates", "GATES").orElse(HTTP + ";" + JDBC));
        return new WeaverSettings(
                gates,
                setting.apply("waitingLimit", "WAITING_LIMIT")
                        .map(text -> OptionalInt.of(limit(text)))
                        .orElse(OptionalInt.empty()),
                UngatedPaths.parse(setting.apply("ungated", "UNGATED").orElse(null)));
    }

    String firstGate() {
        return gates.keySet().iterator().next();
    }

    private static Map<String, List<MethodPattern>> gates(String text) {
        if (text.length() > MAX_CHARS) {
            throw wrong("it has " + text.length() + " characters; the limit is " + MAX_CHARS);
        }
        Map<String, List<MethodPattern>> gates = new LinkedHashMap<>();
        for (String item : text.strip().replaceFirst(";$", "").split(";", -1)) {
            String[] parts = item.split("=", 2);
            String name = parts[0].strip();
            if (!GATE.matcher(name).matches() || (parts.length == 1) != (name.equals(HTTP) || name.equals(JDBC))) {
                throw wrong("'" + item + "' is not http, jdbc or another gate's name with a pattern");
            }
            List<MethodPattern> patterns = parts.length == 1
                    ? List.of()
                    : Arrays.stream(parts[1].split(",", -1))
                            .map(String::strip)
                            .map(MethodPattern::parse)
                            .toList();
            if (gates.put(name, patterns) != null) {
                throw wrong("the gate " + name + " is given twice");
            }
        }
        return gates;
    }

    private static int limit(String text) {
        if (!text.strip().matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException("FLEETPOINT_WAITING_LIMIT: '" + text + "' is not a number of threads");
        }
        return Integer.parseInt(text.strip());
    }

    private static IllegalArgumentException wrong(String why) {
        return new IllegalArgumentException(
                "FLEETPOINT_GATES: " + why + "; write it like http;jdbc;orders=com.acme.Orders#place*");
    }

    /** {@code CLASS#METHOD}, in which a star stands for any characters. */
    record MethodPattern(String text, Pattern type, Pattern method) {
        private static final Pattern FORM =
                Pattern.compile("([\\p{javaJavaIdentifierPart}.*]+)#([\\p{javaJavaIdentifierPart}*]+)");

        static MethodPattern parse(String text) {
            Matcher parts = FORM.matcher(text);
            if (!parts.matches()) {
                throw wrong("'" + text + "' is not CLASS#METHOD");
            }
            return new MethodPattern(text, glob(parts.group(1)), glob(parts.group(2)));
        }

        /** Null if it may match many. */
        @Nullable
        String onlyClass() {
            String name = text.substring(0, text.indexOf('#'));
            return name.contains("*") ? null : name;
        }

        private static Pattern glob(String text) {
            return Pattern.compile(
                    Arrays.stream(text.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")));
        }
    }
}
