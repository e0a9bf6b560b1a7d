package io.fleetpoint.coordinator.core.selector;

import io.fleetpoint.coordinator.core.text.Phrases;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.proto.Names;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parsed selector. Its text is canonical, so two ways to type the same one compare equal. */
public final class Selector {
    private static final int MAX_CHARS = 4096;
    private static final String NO_MATCH = "no agent matches ";

    private final List<Requirement> requirements;

    /** A test of one label: that it has one of the values or, with none listed, that it exists. */
    record Requirement(String key, boolean negated, SortedSet<String> values) {
        boolean matches(Enrolled agent) {
            String value = label(agent, key);
            return negated != (value != null && (values.isEmpty() || values.contains(value)));
        }

        /** Whether every label that passes this test passes the other. */
        boolean implies(Requirement other) {
            if (!key.equals(other.key)) {
                return false;
            }
            if (negated) {
                return other.negated
                        && (values.isEmpty() || (!other.values.isEmpty() && values.containsAll(other.values)));
            }
            if (other.values.isEmpty()) {
                return !other.negated;
            }
            return !values.isEmpty()
                    && (other.negated ? Collections.disjoint(values, other.values) : other.values.containsAll(values));
        }

        String text() {
            return switch (values.size()) {
                case 0 -> (negated ? "!" : "") + key;
                case 1 -> key + (negated ? "!=" : "=") + values.first();
                default -> key + (negated ? " notin (" : " in (") + String.join(",", values) + ")";
            };
        }
    }

    private Selector(List<Requirement> requirements) {
        this.requirements = requirements.stream()
                .distinct()
                .sorted(Comparator.comparing(Requirement::text))
                .toList();
    }

    /** Reads a selector that a person wrote, or throws an {@link IllegalArgumentException} that says what is wrong. */
    public static Selector typed(String text) {
        if (text.length() > MAX_CHARS) {
            throw new IllegalArgumentException("the selector is longer than " + MAX_CHARS + " characters");
        }
        return parse(text);
    }

    /** Reads what {@link #toString} wrote, whatever its length, so that no selector in the log can be unreadable. */
    public static Selector parse(String text) {
        return new Selector(text.strip().equals(Names.ALL) ? List.of() : new SelectorParser(text).requirements());
    }

    /** Its text for the log, where it can be longer than it was typed; or an {@link IllegalArgumentException}. */
    public String stored() {
        String text = toString();
        if (text.length() > MAX_CHARS) {
            throw new IllegalArgumentException("written out in full, the selector has " + text.length()
                    + " characters; the limit is " + MAX_CHARS);
        }
        return text;
    }

    public boolean matches(Enrolled agent) {
        for (Requirement requirement : requirements) {
            if (!requirement.matches(agent)) {
                return false;
            }
        }
        return true;
    }

    /** Whether its text alone shows that it can match no agent outside the other. */
    public boolean isWithin(Selector other) {
        return other.requirements.stream()
                .allMatch(theirs -> requirements.stream().anyMatch(own -> own.implies(theirs)));
    }

    public Selector and(Selector other) {
        return isWithin(other)
                ? this
                : new Selector(Stream.concat(requirements.stream(), other.requirements.stream())
                        .toList());
    }

    public boolean matchesAll() {
        return requirements.isEmpty();
    }

    /** Says that none of these agents matches, and what the caller may have meant. */
    public String explainNoMatch(Collection<Enrolled> agents) {
        String head = NO_MATCH + this;
        if (agents.isEmpty()) {
            return head + "; no agent has joined this cluster yet";
        }
        for (Requirement requirement : requirements) {
            if (agents.stream().noneMatch(requirement::matches)) {
                List<String> values = agents.stream()
                        .map(a -> label(a, requirement.key()))
                        .filter(Objects::nonNull)
                        .toList();
                return values.isEmpty()
                        ? head + "; no agent has the label " + requirement.key() + "; known labels: "
                                + Phrases.known(labelKeys(agents))
                        : head + "; known values of " + requirement.key() + ": " + Phrases.known(values);
            }
        }
        return head + "; each of its parts matches some agent, but none has them all";
    }

    /** Cuts what {@link #explainNoMatch} said of other agents from an error. Any other error is left as it is. */
    public static String withoutHints(String error) {
        int start = error.indexOf(NO_MATCH);
        int hints = start < 0 ? -1 : error.indexOf(';', start);
        return hints < 0
                ? error
                : error.substring(0, hints) + "; fleetpoint agents lists those that this token may see";
    }

    private static List<String> labelKeys(Collection<Enrolled> agents) {
        return Stream.concat(
                        Stream.of(Names.NAME_LABEL), agents.stream().flatMap(a -> a.getLabelsMap().keySet().stream()))
                .toList();
    }

    private static @Nullable String label(Enrolled agent, String key) {
        return key.equals(Names.NAME_LABEL)
                ? agent.getName()
                : agent.getLabelsMap().get(key);
    }

    @Override
    public String toString() {
        return requirements.isEmpty()
                ? Names.ALL
                : requirements.stream().map(Requirement::text).collect(Collectors.joining(","));
    }
}
