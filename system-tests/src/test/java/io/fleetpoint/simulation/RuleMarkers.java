package io.fleetpoint.simulation;

import com.sun.source.util.TreePath;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the statements that keep the protocol's rules, by the comment above each: "Rule its-name: a sentence." */
final class RuleMarkers {
    static final Path REPOSITORY = Path.of("..").toAbsolutePath().normalize();

    /** A marker, with the comment lines and the space that follow it. */
    private static final Pattern MARKER = Pattern.compile("(?m)^ *// Rule ([a-z-]+): (?=(.*\\s+(?://.*\\s+)*))");

    record Marked(ParsedSource source, TreePath statement) {}

    private final Map<String, Marked> byRule = new TreeMap<>();

    private RuleMarkers() {}

    /** Reads every module, so that a marked class can move anywhere. */
    static RuleMarkers scan() throws IOException {
        RuleMarkers markers = new RuleMarkers();
        Files.walkFileTree(REPOSITORY, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                boolean isSource = directory.equals(REPOSITORY)
                        || !directory.getFileName().toString().matches("target|node_modules|\\..*");
                return isSource ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (file.toString().endsWith(".java")) {
                    markers.add(REPOSITORY.relativize(file), Files.readString(file));
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return markers;
    }

    private void add(Path file, String text) {
        if (!text.contains("// Rule ")) {
            return;
        }
        ParsedSource source = ParsedSource.parse(file, text);
        for (Matcher marker = MARKER.matcher(text); marker.find(); ) {
            if (byRule.put(marker.group(1), new Marked(source, source.statementAt(marker.end(2)))) != null) {
                throw new IllegalStateException("rule " + marker.group(1) + " is marked twice");
            }
        }
    }

    Set<String> rules() {
        return byRule.keySet();
    }

    Marked get(String rule) {
        Marked marked = byRule.get(rule);
        if (marked == null) {
            throw new IllegalStateException("no statement is marked as keeping rule " + rule);
        }
        return marked;
    }
}
