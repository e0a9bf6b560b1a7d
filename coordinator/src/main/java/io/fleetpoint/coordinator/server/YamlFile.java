package io.fleetpoint.coordinator.server;

import io.fleetpoint.proto.Text;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/** One YAML document, with its aliases and merges resolved. */
final class YamlFile {
    private static final int MAX_ALIASES = 2000;
    private static final int MAX_DEPTH = 32;
    private static final int SHOWN_CHARS = 12;
    private static final String QUOTE_IT = "put a value that starts with ! * & % or @ in quotes";

    /** These only repeat what a value is. Any other tag is text that its author would lose, such as {@code !canary}. */
    private static final Set<String> HARMLESS_TAGS =
            Set.of(Tag.STR.getValue(), Tag.INT.getValue(), Tag.BOOL.getValue(), Tag.SEQ.getValue(), Tag.MAP.getValue());

    private final Path file;
    private final boolean secret;
    private final Set<String> aliased = new HashSet<>();
    private final List<String> enclosingAnchors = new ArrayList<>();
    private final List<Node> documents = new ArrayList<>();

    /** If the file is {@code secret}, no message or cause quotes enough of it to hold a token. */
    YamlFile(Path file, String text, boolean secret) {
        this.file = file;
        this.secret = secret;
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setMaxAliasesForCollections(MAX_ALIASES);
        Yaml yaml = new Yaml(options);
        try {
            // The parser's events are checked first, since the composed nodes no longer show a lone "!".
            for (Event event : yaml.parse(new StringReader(text))) {
                note(event);
            }
            for (Node document : yaml.composeAll(new StringReader(text))) {
                if (!document.getTag().equals(Tag.NULL)) {
                    documents.add(document);
                }
            }
        } catch (MarkedYAMLException e) {
            throw invalid(lineOf(e.getProblemMark()), explain(e));
        } catch (ReaderException e) {
            long before = text.codePoints()
                    .takeWhile(point -> point != e.getCodePoint())
                    .filter(point -> point == '\n')
                    .count();
            throw invalid((int) before + 1, "it has a control character");
        } catch (YAMLException e) {
            throw new StartupException(SmallTextFile.name(file) + " is not valid YAML: " + FailureText.describe(e));
        }
        if (documents.size() > 1) {
            throw new StartupException(
                    location(lineOf(documents.get(1).getStartMark())) + ": the file must hold only one YAML document");
        }
    }

    private void note(Event event) {
        String tag = event instanceof ScalarEvent scalar
                ? scalar.getTag()
                : event instanceof CollectionStartEvent collection ? collection.getTag() : null;
        if (tag != null && !HARMLESS_TAGS.contains(tag)) {
            throw new StartupException(location(lineOf(event.getStartMark())) + ": YAML takes " + Text.quote(shown(tag))
                    + " for a tag, and would drop it; put the whole value in quotes");
        }
        if (enclosingAnchors.size() > MAX_DEPTH) {
            throw invalid(lineOf(event.getStartMark()), "it is nested more than " + MAX_DEPTH + " deep");
        }
        if (event instanceof CollectionStartEvent collection) {
            enclosingAnchors.add(Objects.requireNonNullElse(collection.getAnchor(), ""));
        } else if (event instanceof CollectionEndEvent) {
            enclosingAnchors.remove(enclosingAnchors.size() - 1);
        } else if (event instanceof AliasEvent alias) {
            // The library would never finish merging a mapping into itself.
            if (enclosingAnchors.contains(alias.getAnchor())) {
                throw invalid(lineOf(event.getStartMark()), "an alias is nested in the value that it names");
            }
            aliased.add(alias.getAnchor());
        }
    }

    /** Words the error anew, since the library's message can quote the file, and so a token. */
    private String explain(MarkedYAMLException mistake) {
        String words = Objects.requireNonNullElse(mistake.getContext(), "") + " " + mistake.getProblem();
        if (words.contains("(TAB)")) {
            return "it has a tab; indent with spaces";
        } else if (words.contains("Expected mapping")) {
            return "<< needs a mapping, such as an alias of one";
        } else if (words.contains("undefined alias")) {
            return "no anchor has the name after the *; " + QUOTE_IT;
        } else if (words.matches("(?s).*(a tag|tag handle|an alias|an anchor|cannot start any token).*")) {
            return QUOTE_IT;
        }
        Mark began = mistake.getContextMark();
        return (secret ? "check the indentation, quotes and brackets" : Text.oneLine(Text.clip(words.strip(), 200)))
                + (began == null ? "" : ", from line " + lineOf(began) + " on");
    }

    private StartupException invalid(int line, String why) {
        return new StartupException(location(line) + " is not valid YAML: " + why);
    }

    /** Whether it has nothing but comments and markers. */
    boolean isEmpty() {
        return documents.isEmpty();
    }

    /**
     * The keys at the top. Any other than the known must be a template: a mapping that an alias uses, or a value that
     * one uses under a key that starts with {@code x-}.
     *
     * @param shape what to say if the file holds no keys
     */
    Map<String, YamlValue> top(Collection<String> known, String shape) {
        if (isEmpty() || !(documents.get(0) instanceof MappingNode root)) {
            throw new StartupException(SmallTextFile.name(file) + " " + shape);
        }
        Map<String, YamlValue> fields = new YamlValue(this, "the file", lineOf(root.getStartMark()), root).fields();
        fields.values()
                .removeIf(value -> !known.contains(value.key())
                        && aliased.contains(value.node().getAnchor())
                        && (value.isMapping() || value.key().startsWith("x-")));
        fields.values().forEach(value -> value.requireKeyIn(known));
        return fields;
    }

    static int lineOf(@Nullable Mark mark) {
        return mark == null ? 1 : mark.getLine() + 1;
    }

    String location(int line) {
        return SmallTextFile.name(file) + ", line " + line;
    }

    String shown(String word) {
        return secret && word.length() > SHOWN_CHARS ? word.substring(0, 3) + "..." : word;
    }
}
