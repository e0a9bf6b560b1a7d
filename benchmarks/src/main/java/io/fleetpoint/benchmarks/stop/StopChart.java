package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.measure.ResultTable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Bars of the median stop, with a panel and a scale for each size of fleet. */
final class StopChart {
    private static final int PANEL = 290;
    private static final int LONGEST_BAR = 130;

    private final Map<Integer, Map<String, Double>> panels = new LinkedHashMap<>();

    void add(int agents, String name, double millis) {
        panels.computeIfAbsent(agents, unused -> new LinkedHashMap<>()).put(name, millis);
    }

    String svg() {
        StringBuilder svg =
                new StringBuilder("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " + PANEL * panels.size()
                        + " 150' font-family='sans-serif' font-size='13'>\n"
                        + "<rect width='100%' height='100%' rx='8' fill='#fff'/>\n");
        int left = 14;
        for (Map.Entry<Integer, Map<String, Double>> panel : panels.entrySet()) {
            svg.append("<text x='" + left + "' y='26' font-weight='bold'>Median stop of " + panel.getKey()
                    + " agents</text>\n");
            double most = Collections.max(panel.getValue().values());
            int top = 42;
            for (Map.Entry<String, Double> bar : panel.getValue().entrySet()) {
                long width = Math.max(1, Math.round(LONGEST_BAR * bar.getValue() / most));
                svg.append(String.format(
                        Locale.ROOT,
                        "<text x='%d' y='%d'>%s</text><rect x='%d' y='%d' width='%d' height='16' fill='%s'/><text"
                                + " x='%d' y='%2$d'>%s ms</text>\n",
                        left,
                        top + 13,
                        bar.getKey(),
                        left + 78,
                        top,
                        width,
                        bar.getKey().equals("Fleetpoint") ? "#2f62e0" : "#b4bdca",
                        left + 83 + width,
                        ResultTable.of(bar.getValue())));
                top += 24;
            }
            left += PANEL;
        }
        return svg.append("</svg>\n").toString();
    }
}
