package io.fleetpoint.benchmarks.measure;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints results as the rows of a Markdown table. */
public final class ResultTable {
    private ResultTable() {}

    public static void heading(String... names) {
        row((Object[]) names);
        System.out.println("|" + "---|".repeat(names.length));
    }

    public static void row(Object... cells) {
        System.out.println(Stream.of(cells)
                .map(cell -> cell instanceof Double value ? of(value) : cell.toString())
                .collect(Collectors.joining(" | ", "| ", " |")));
    }

    public static String of(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
