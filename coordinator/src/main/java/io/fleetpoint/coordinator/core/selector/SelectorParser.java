package io.fleetpoint.coordinator.core.selector;

import io.fleetpoint.coordinator.core.selector.Selector.Requirement;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Reads {@code app=billing,zone in (a,b),!canary} from left to right. */
final class SelectorParser {
    private static final String PUNCTUATION = ",=!()";

    private final String text;
    private int at;

    SelectorParser(String text) {
        this.text = text;
    }

    List<Requirement> requirements() {
        List<Requirement> requirements = new ArrayList<>();
        do {
            requirements.add(requirement());
        } while (take(","));
        if (at < text.length()) {
            throw expected("a comma");
        }
        return requirements;
    }

    private Requirement requirement() {
        boolean absent = take("!");
        String key = word("label key");
        if (key.isEmpty()) {
            throw expected("a label");
        }
        SortedSet<String> values = new TreeSet<>();
        if (absent) {
            return new Requirement(key, true, values);
        }
        boolean negated = take("!=");
        if (negated || take("==") || take("=")) {
            values.add(word("label value"));
            return new Requirement(key, negated, values);
        }
        negated = take("notin");
        if (negated || take("in")) {
            readList(values);
        } else if (at < text.length() && text.charAt(at) != ',') {
            throw expected("=, !=, in, notin or a comma");
        }
        return new Requirement(key, negated, values);
    }

    private void readList(Set<String> values) {
        if (!take("(")) {
            throw expected("(");
        }
        do {
            String value = word("label value");
            if (value.isEmpty()) {
                throw expected("a value");
            }
            values.add(value);
        } while (take(","));
        if (!take(")")) {
            throw expected("a comma or )");
        }
    }

    private String word(String what) {
        skipSpaces();
        int start = at;
        while (at < text.length()
                && !Character.isWhitespace(text.charAt(at))
                && PUNCTUATION.indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return start == at
                ? ""
                : Names.check("in selector " + Text.quote(text) + ", the " + what, text.substring(start, at));
    }

    private boolean take(String token) {
        skipSpaces();
        boolean found = text.startsWith(token, at);
        if (found) {
            at += token.length();
        }
        return found;
    }

    private void skipSpaces() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
    }

    private IllegalArgumentException expected(String what) {
        String where = at < text.length() ? "at " + Text.quote(text.substring(at)) : "at its end";
        return new IllegalArgumentException("selector " + Text.quote(text) + " needs " + what + " " + where
                + "; write it like app=billing,zone in (a,b),!canary or * for all");
    }
}
