package io.fleetpoint.simulation;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One step of a mutant, at the statement that is marked as keeping a rule. It finds code by a {@link CodePattern}, and
 * writes new code from a template. A template can use the placeholders of this step and of the mutant's earlier steps,
 * and {@code $match} for all that the pattern matched. Neither may name anything in the product, so no rename can
 * break a mutant.
 */
record Edit(String rule, Action action, String pattern, String template, Optional<Class<?>> flaw) {
    private static final Pattern WORD = Pattern.compile("(?<![\\w$])[A-Za-z]\\w*");
    private static final Pattern JAVA_WORD =
            Pattern.compile("true|false|null|this|new|if|return|Math|min|max|orElse|equals");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\w+");

    enum Action {
        READ,
        REPLACE,
        REPLACE_IN_GUARD,
        INSERT_BEFORE,
        DELETE
    }

    /** New text for a range of a file. */
    record Splice(ParsedSource source, int start, int end, String text) {}

    Edit {
        for (Matcher word = WORD.matcher(pattern + " " + template); word.find(); ) {
            if (!JAVA_WORD.matcher(word.group()).matches()) {
                throw new IllegalArgumentException(
                        "a rename could break the edit of rule " + rule + "; use a placeholder for " + word.group());
            }
        }
    }

    /** Changes nothing, but fills placeholders for later steps. */
    static Edit read(String rule, String pattern) {
        return new Edit(rule, Action.READ, pattern, "", Optional.empty());
    }

    /** Replaces the first match in the marked statement, or in the result of a marked case. */
    static Edit replace(String rule, String pattern, String template) {
        return new Edit(rule, Action.REPLACE, pattern, template, Optional.empty());
    }

    /** Replaces the first match in the condition of the nearest {@code if}: the marked one, or one around the marker. */
    static Edit guard(String rule, String pattern, String template) {
        return new Edit(rule, Action.REPLACE_IN_GUARD, pattern, template, Optional.empty());
    }

    /** Replaces that whole condition. */
    static Edit guard(String rule, String template) {
        return guard(rule, "$_", template);
    }

    static Edit insertBefore(String rule, String template) {
        return new Edit(rule, Action.INSERT_BEFORE, "$_", template, Optional.empty());
    }

    static Edit delete(String rule) {
        return new Edit(rule, Action.DELETE, "$_", ";", Optional.empty());
    }

    /** Makes {@code $flaw} in the template stand for the one public method of a class in {@link Flaws}. */
    Edit calling(Class<?> type) {
        return new Edit(rule, action, pattern, template, Optional.of(type));
    }

    /** Works out the change, and adds what the pattern matched to the placeholders. */
    Optional<Splice> apply(RuleMarkers markers, Map<String, String> placeholders) {
        ParsedSource source = markers.get(rule).source();
        TreePath path = markers.get(rule).statement();
        CodePattern.Match match = new CodePattern(pattern)
                .find(source, searched(path))
                .orElseThrow(() -> new IllegalStateException(
                        "the code of rule " + rule + " in " + source.file() + " no longer has the shape " + pattern));
        Tree found = match.expression();
        placeholders.putAll(match.placeholders());
        placeholders.put("$match", CodePattern.textOf(found, source));
        flaw.ifPresent(type -> placeholders.put("$flaw", type.getCanonicalName() + "." + publicMethodOf(type)));
        String text = fill(placeholders);
        int start = source.start(path.getLeaf());
        return switch (action) {
            case READ -> Optional.empty();
            case REPLACE, REPLACE_IN_GUARD ->
                Optional.of(new Splice(
                        source,
                        source.start(found),
                        source.end(found),
                        CodePattern.hasOperator(found) ? "(" + text + ")" : text));
            case INSERT_BEFORE -> Optional.of(new Splice(source, start, start, text + " "));
            case DELETE -> Optional.of(new Splice(source, start, source.end(path.getLeaf()), text));
        };
    }

    private Tree searched(TreePath statement) {
        if (action != Action.REPLACE_IN_GUARD) {
            return statement.getLeaf() instanceof CaseTree branch ? branch.getBody() : statement.getLeaf();
        }
        for (Tree around : statement) {
            if (around instanceof IfTree guard) {
                return guard.getCondition();
            }
        }
        throw new IllegalStateException("no if guards the statement of rule " + rule);
    }

    private String fill(Map<String, String> placeholders) {
        return PLACEHOLDER.matcher(template).replaceAll(placeholder -> {
            String text = placeholders.get(placeholder.group());
            if (text == null) {
                throw new IllegalStateException("nothing fills " + placeholder.group() + " in " + template);
            }
            return Matcher.quoteReplacement(text);
        });
    }

    private static String publicMethodOf(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .map(Method::getName)
                .findFirst()
                .orElseThrow();
    }
}
