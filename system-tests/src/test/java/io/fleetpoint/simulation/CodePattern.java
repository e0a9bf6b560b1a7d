package io.fleetpoint.simulation;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The shape of a Java expression, such as {@code Math.max($old, $new)}. A placeholder, which starts with a dollar
 * sign, matches any expression or any member's name. One that occurs twice must match the same text both times, except
 * for {@code $_}.
 */
final class CodePattern {
    /** An expression that has the shape, and the source text for which each placeholder stands. */
    record Match(Tree expression, Map<String, String> placeholders) {}

    private final Tree shape;

    CodePattern(String expression) {
        ClassTree holder =
                (ClassTree) ParsedSource.parse(Path.of("P.java"), "class P { Object p = " + expression + "; }")
                        .tree()
                        .getTypeDecls()
                        .get(0);
        shape = ((VariableTree) holder.getMembers().get(0)).getInitializer();
    }

    /** The first match in reading order. An expression comes before its parts. */
    Optional<Match> find(ParsedSource source, Tree within) {
        Map<String, String> placeholders = new HashMap<>();
        if (within instanceof ExpressionTree && matches(shape, within, source, placeholders)) {
            return Optional.of(new Match(withoutParentheses(within), placeholders));
        }
        return children(within).stream()
                .flatMap(child -> find(source, child).stream())
                .findFirst();
    }

    private static boolean matches(Tree shape, Tree code, ParsedSource source, Map<String, String> placeholders) {
        Tree wanted = withoutParentheses(shape);
        Tree found = withoutParentheses(code);
        if (wanted instanceof IdentifierTree name) {
            return matchesName(name.getName().toString(), textOf(found, source), placeholders);
        }
        if (wanted.getKind() != found.getKind()) {
            return false;
        }
        if (wanted instanceof LiteralTree literal) {
            return Objects.equals(literal.getValue(), ((LiteralTree) found).getValue());
        }
        if (wanted instanceof MemberSelectTree member
                && !matchesName(
                        member.getIdentifier().toString(),
                        ((MemberSelectTree) found).getIdentifier().toString(),
                        placeholders)) {
            return false;
        }
        List<Tree> wantedParts = children(wanted);
        List<Tree> foundParts = children(found);
        return wantedParts.size() == foundParts.size()
                && IntStream.range(0, wantedParts.size())
                        .allMatch(i -> matches(wantedParts.get(i), foundParts.get(i), source, placeholders));
    }

    private static boolean matchesName(String name, String text, Map<String, String> placeholders) {
        return name.equals("$_")
                || text.equals(name.startsWith("$") ? placeholders.computeIfAbsent(name, absent -> text) : name);
    }

    /** The expression's text, in a form that keeps its meaning beside any operator. */
    static String textOf(Tree expression, ParsedSource source) {
        String text = source.text().substring(source.start(expression), source.end(expression));
        return hasOperator(expression) ? "(" + text + ")" : text;
    }

    static boolean hasOperator(Tree expression) {
        return expression instanceof BinaryTree || expression instanceof ConditionalExpressionTree;
    }

    private static Tree withoutParentheses(Tree tree) {
        return tree instanceof ParenthesizedTree outer ? withoutParentheses(outer.getExpression()) : tree;
    }

    static List<Tree> children(Tree parent) {
        List<Tree> children = new ArrayList<>();
        parent.accept(
                new TreeScanner<Void, Void>() {
                    @Override
                    public Void scan(Tree child, Void unused) {
                        if (child != null) {
                            children.add(child);
                        }
                        return null;
                    }
                },
                null);
        return children;
    }
}
