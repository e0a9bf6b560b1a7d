package io.fleetpoint.coordinator.api;

import java.util.Locale;

/** How the REST API, the metrics and messages spell an enum constant. */
public final class EnumWords {
    private EnumWords() {}

    /** {@code NOT_RUN} is {@code not-run}. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
