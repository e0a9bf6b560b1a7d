package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.proto.Durations;
import io.fleetpoint.proto.Text;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's query parameters, each given at most once. */
record QueryParameters(Map<String, String> values) {
    static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    static QueryParameters parse(String uri) {
        Map<String, List<String>> decoded;
        try {
            decoded = QueryStringDecoder.builder()
                    .semicolonIsNormalChar(true)
                    .build(uri)
                    .parameters();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(400, "the query has a % that is not followed by two hex digits");
        }
        Map<String, String> values = new LinkedHashMap<>();
        decoded.forEach((name, given) -> {
            if (given.size() > 1) {
                throw new ProblemException(400, "the query parameter " + Text.quote(name) + " is given twice");
            }
            values.put(name, given.get(0));
        });
        return new QueryParameters(values);
    }

    void allowOnly(List<String> known) {
        for (String name : values.keySet()) {
            if (!known.contains(name)) {
                throw new ProblemException(
                        400,
                        "unknown query parameter " + Text.quote(name) + "; "
                                + (known.isEmpty()
                                        ? "this route takes none"
                                        : "known parameters: " + String.join(", ", known)));
            }
        }
    }

    @Nullable
    String get(String name) {
        return values.get(name);
    }

    String get(String name, String otherwise) {
        return values.getOrDefault(name, otherwise);
    }

    Map<String, String> except(List<String> names) {
        Map<String, String> others = new LinkedHashMap<>(values);
        names.forEach(others::remove);
        return others;
    }

    Duration duration(String name, String otherwise) {
        try {
            return Durations.parse(get(name, otherwise));
        } catch (IllegalArgumentException e) {
            throw new ProblemException(400, name + ": " + e.getMessage());
        }
    }

    long waitMillis() {
        Duration wait = duration("wait", "0s");
        if (wait.compareTo(LONGEST_WAIT) > 0) {
            throw new ProblemException(
                    400, "wait may be at most " + Durations.format(LONGEST_WAIT) + "; ask again to wait longer");
        }
        return wait.toMillis();
    }

    boolean flag(String name) {
        String text = get(name, "false");
        if (!text.equals("true") && !text.equals("false")) {
            throw new ProblemException(400, name + ": " + Text.quote(text) + " is not true or false");
        }
        return text.equals("true");
    }

    int count(String name, int otherwise, int most) {
        String text = get(name, Integer.toString(otherwise));
        int count = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (count < 1 || count > most) {
            throw new ProblemException(400, name + ": " + Text.quote(text) + " is not a number from 1 to " + most);
        }
        return count;
    }
}
