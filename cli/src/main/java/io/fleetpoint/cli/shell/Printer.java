package io.fleetpoint.cli.shell;

import java.io.PrintStream;

/** Standard output or standard error. */
public record Printer(PrintStream stream, boolean coloured) {
    public void line(String text) {
        line(Span.plain(text));
    }

    public void line(Span... spans) {
        StringBuilder line = new StringBuilder();
        for (Span span : spans) {
            boolean styled = coloured && !span.style().isEmpty();
            line.append(styled ? "\033[" + span.style() + "m" + span.text() + "\033[0m" : span.text());
        }
        stream.println(line);
    }
}
