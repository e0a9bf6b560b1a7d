package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.proto.Names;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The gates that a call's senders are inside: the value of Fleetpoint-Pass. On the wire it is a list of
 * URL-encoded names with commas. A list too long to send becomes "*", which names every gate: dropping a
 * name instead could block its drain, while an extra one passes no sealed gate.
 */
record PassHeader(Set<String> gates) {
    static final int MAX_NAMES = 32;
    static final int MAX_CHARS = 2048;

    private static final PassHeader ALL = of(Names.ALL);

    static PassHeader of(String gate) {
        return new PassHeader(Set.of(gate));
    }

    /** Null for anything malformed: a caller's garbage must not fail the work that it asks for. */
    static @Nullable PassHeader parse(@Nullable String value) {
        if (value == null || value.length() > MAX_CHARS) {
            return null;
        }
        Set<String> gates = new HashSet<>();
        try {
            for (String part : value.split(",", -1)) {
                String name = URLDecoder.decode(part.strip(), StandardCharsets.UTF_8);
                gates.add(name.equals(Names.ALL) ? name : Names.check("gate name", name));
            }
        } catch (IllegalArgumentException malformed) {
            return null;
        }
        return bounded(gates);
    }

    static @Nullable PassHeader union(@Nullable PassHeader one, @Nullable PassHeader other) {
        return one == null ? other : one.and(other);
    }

    PassHeader and(@Nullable PassHeader other) {
        if (other == null || gates.containsAll(other.gates)) {
            return this;
        }
        Set<String> both = new HashSet<>(gates);
        both.addAll(other.gates);
        return bounded(both);
    }

    String encode() {
        String value = gates.stream()
                .sorted()
                .map(name -> URLEncoder.encode(name, StandardCharsets.UTF_8))
                .collect(Collectors.joining(","));
        return value.length() > MAX_CHARS ? Names.ALL : value;
    }

    private static PassHeader bounded(Set<String> gates) {
        return gates.size() > MAX_NAMES || gates.contains(Names.ALL) ? ALL : new PassHeader(gates);
    }
}
