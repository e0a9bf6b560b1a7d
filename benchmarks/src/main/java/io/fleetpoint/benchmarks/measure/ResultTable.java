package io.fleetpoint.benchmarks.measure;

import java.util.List;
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

    /** The arguments as numbers or, if there are none, these. */
    public static List<Integer> sizes(List<String> arguments, Integer... usual) {
        return arguments.isEmpty()
                ? List.of(usual)
                : arguments.stream().map(Integer::valueOf).toList();
    }

    public interface Work {
        void run() throws Exception;
    }

    public static double millis(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
