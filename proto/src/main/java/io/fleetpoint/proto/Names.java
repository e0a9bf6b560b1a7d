package io.fleetpoint.proto;

import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What an agent, a label, a gate or an action may be called, and how many there may be. Each check
 * returns its argument or throws an {@link IllegalArgumentException} that says what is allowed.
 */
public final class Names {
    /** Stands for every agent in a selector, and for every gate in a list of gates. */
    public static final String ALL = "*";

    /** The label that every agent has without setting it. */
    public static final String NAME_LABEL = "name";

    public static final int MAX_LABELS = 64;
    public static final int MAX_GATES = 256;
    public static final int MAX_ACTIONS = 256;

    private static final int MAX_CHARS = 128;
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.:/@+-]*");
    private static final Pattern INSTANCE_ID = Pattern.compile("[A-Za-z0-9-]{1,64}");

    private Names() {}

    /**
     * Checks any name. Names leave out spaces and the punctuation of selectors, so each can be selected.
     *
     * @param what the kind of name, for the message: "gate name", "label key"
     */
    public static String check(String what, String name) {
        if (name.length() > MAX_CHARS || !WORD.matcher(name).matches()) {
            throw new IllegalArgumentException(what + " " + Text.quote(name) + " must be 1 to " + MAX_CHARS
                    + " letters, digits or _ . : / @ + -, and start with a letter, a digit or _");
        }
        return name;
    }

    /** Checks an agent's labels. A value may be empty. */
    public static Map<String, String> checkLabels(Map<String, String> labels) {
        if (labels.size() > MAX_LABELS) {
            throw new IllegalArgumentException(labels.size() + " labels are too many; the limit is " + MAX_LABELS);
        }
        labels.forEach((key, value) -> {
            if (check("label key", key).equals(NAME_LABEL)) {
                throw new IllegalArgumentException("the label 'name' is built in; set the agent's name instead");
            }
            if (!value.isEmpty()) {
                check("the value of label " + key, value);
            }
        });
        return labels;
    }

    /** Checks an instance id, which also appears in paths. */
    public static String checkInstanceId(String instanceId) {
        if (!INSTANCE_ID.matcher(instanceId).matches()) {
            throw new IllegalArgumentException(
                    "instance id " + Text.quote(instanceId) + " must be 1 to 64 ASCII letters, digits or dashes");
        }
        return instanceId;
    }

    /** Whether a safepoint's list of gates names this one. */
    public static boolean covers(Collection<String> gates, String gate) {
        return gates.contains(ALL) || gates.contains(gate);
    }
}
