package io.fleetpoint.coordinator.core.catalogue;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.proto.Names;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks of single request fields. Each failure is a 400 that names the field. */
final class Fields {
    private Fields() {}

    static <T> T checked(String field, Supplier<T> check) {
        try {
            return check.get();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(400, field + ": " + e.getMessage());
        }
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new ProblemException(400, otherwise);
        }
    }

    static String selector(String field, String typed) {
        return checked(field, () -> Selector.typed(typed).stored());
    }

    static long millis(String field, @Nullable String typed, Duration fallback, Duration least, Duration most) {
        return (typed == null ? fallback : checked(field, () -> Param.within(typed, least, most))).toMillis();
    }

    static int number(String field, @Nullable Integer typed, int fallback, int least) {
        require(typed == null || typed >= least, field + " must be at least " + least);
        return typed == null ? fallback : typed;
    }

    static String text(String field, @Nullable String typed, int limit) {
        require(typed == null || typed.length() <= limit, field + " is longer than " + limit + " characters");
        return typed == null ? "" : typed;
    }

    /** Sorted and without repeats, so that equal lists compare equal. */
    static List<String> gates(List<String> typed) {
        require(typed.size() <= Names.MAX_GATES, "gates: more than " + Names.MAX_GATES + " are named");
        SortedSet<String> gates = new TreeSet<>();
        for (String gate : typed) {
            require(gate != null, "gates: null is not a gate's name");
            gates.add(gate.equals(Names.ALL) ? gate : checked("gates", () -> Names.check("gate name", gate)));
        }
        return gates.contains(Names.ALL) ? List.of(Names.ALL) : List.copyOf(gates);
    }
}
