package io.fleetpoint.coordinator.server;

import io.fleetpoint.proto.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A value in a {@link YamlFile}. Scalars keep their spelling, so {@code NO} and {@code 1.10} stay as they are. */
record YamlValue(YamlFile file, String key, int line, Node node) {
    /** What a shell, a template or a person was meant to replace: ${A}, $(a), {{a}}, $A, %A% and &lt;a&gt;. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[A-Za-z_][^{}]*+}|\\$\\([A-Za-z_][\\w ./-]*+\\)"
            + "|\\{\\{[^{}]++}}|(^|[/=:])(\\$([A-Z_][A-Z0-9_]*+|[a-z_][a-z0-9_]*+)|%[A-Za-z_]\\w*+%)($|[/\\\\:,.-])"
            + "|^<[\\w -]++>$");

    String location() {
        return file.location(line);
    }

    StartupException mistake(String what) {
        return new StartupException(location() + ": " + Text.oneLine(file.shown(key)) + " " + what);
    }

    boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    private ScalarNode scalar() {
        if (!(node instanceof ScalarNode scalar)) {
            throw mistake("needs a single value");
        }
        if (isNull()) {
            throw mistake("has no value; give it one, or leave it out");
        }
        return scalar;
    }

    /** A setting. The line break that ends a block is no part of it. */
    String text() {
        ScalarNode scalar = scalar();
        boolean block = scalar.getScalarStyle() == ScalarStyle.LITERAL || scalar.getScalarStyle() == ScalarStyle.FOLDED;
        return filledIn(block ? scalar.getValue().stripTrailing() : scalar.getValue(), "write the value itself");
    }

    /** Text for someone else to read. Single quotes say that what looks like a variable is meant as written. */
    String freeText() {
        ScalarNode scalar = scalar();
        return scalar.getScalarStyle() == ScalarStyle.SINGLE_QUOTED
                ? scalar.getValue()
                : filledIn(scalar.getValue(), "write the value itself, or keep this text with single quotes");
    }

    private String filledIn(String text, String advice) {
        if (PLACEHOLDER.matcher(text).find()) {
            throw mistake("has a variable or a placeholder, which is not filled in; " + advice);
        }
        return text;
    }

    /** {@code shape} is what to say if this is no list. */
    List<YamlValue> items(String shape) {
        if (!(node instanceof SequenceNode list)) {
            throw new YamlValue(file, key, YamlFile.lineOf(node.getStartMark()), node).mistake(shape);
        }
        return list.getValue().stream()
                .map(item -> new YamlValue(file, "this entry", YamlFile.lineOf(item.getStartMark()), item))
                .toList();
    }

    Map<String, YamlValue> fields() {
        if (!(node instanceof MappingNode mapping)) {
            throw mistake("has the wrong kind of value; it needs keys and values");
        }
        Map<String, YamlValue> fields = new LinkedHashMap<>();
        for (NodeTuple pair : mapping.getValue()) {
            int keyLine = YamlFile.lineOf(pair.getKeyNode().getStartMark());
            if (!(pair.getKeyNode() instanceof ScalarNode name)) {
                throw new StartupException(file.location(keyLine)
                        + ": a key must be a single word; a template such as {{ name }} is not filled in");
            }
            YamlValue value = new YamlValue(file, name.getValue(), keyLine, pair.getValueNode());
            if (fields.put(value.key(), value) != null) {
                throw value.mistake("is set twice");
            }
        }
        return fields;
    }

    Map<String, YamlValue> fields(Collection<String> known) {
        Map<String, YamlValue> fields = fields();
        fields.values().forEach(value -> value.requireKeyIn(known));
        return fields;
    }

    void requireKeyIn(Collection<?> known) {
        if (!known.contains(key)) {
            throw new StartupException(location() + ": unknown key " + Text.quote(file.shown(key)) + "; known keys: "
                    + known.stream().map(Object::toString).sorted().collect(Collectors.joining(", ")));
        }
    }
}
