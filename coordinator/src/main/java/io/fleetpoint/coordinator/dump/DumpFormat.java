package io.fleetpoint.coordinator.dump;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.proto.Text;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** The forms in which a dump can be read. */
enum DumpFormat {
    TEXT("text/plain; charset=utf-8"),
    JSON("application/json"),
    JSTACK("text/plain; charset=utf-8"),
    COLLAPSED("text/plain; charset=utf-8"),
    HTML("text/html; charset=utf-8");

    final String contentType;

    DumpFormat(String contentType) {
        this.contentType = contentType;
    }

    static DumpFormat named(String name) {
        for (DumpFormat format : values()) {
            if (format.label().equals(name)) {
                return format;
            }
        }
        String known = Arrays.stream(values()).map(DumpFormat::label).collect(Collectors.joining(", "));
        throw new ProblemException(
                400, "a thread dump has no format " + Text.quote(name) + "; known formats: " + known);
    }

    private String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
