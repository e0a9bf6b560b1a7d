package io.fleetpoint.cli.view;

import io.fleetpoint.cli.shell.Printer;
import io.fleetpoint.cli.shell.Span;
import io.fleetpoint.coordinator.api.StragglerView;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The work that was in the way of a drain, grouped by stack so that it fits on one screen. */
public final class StragglerViews {
    private static final int MOST_GROUPS = 3;
    private static final int FRAMES = 5;
    private static final int MOST_NAMES = 3;
    private static final Pattern PLUMBING = Pattern.compile(
            "(\\S*/)?(java|javax|jakarta|jdk|sun|org\\.(apache|springframework|hibernate|postgresql|eclipse)|com\\.(zaxxer|mysql)|io\\.(undertow|netty|vertx))\\..*");

    private record Site(String gate, List<String> frames) {}

    private StragglerViews() {}

    public static void print(Printer out, List<StragglerView> stragglers) {
        Map<Site, List<StragglerView>> groups = stragglers.stream()
                .collect(Collectors.groupingBy(
                        late -> new Site(late.gate(), telling(late.stack())), LinkedHashMap::new, Collectors.toList()));
        groups.entrySet().stream()
                .sorted(Comparator.comparingInt(group -> -group.getValue().size()))
                .limit(MOST_GROUPS)
                .forEach(group -> group(out, group.getKey(), group.getValue()));
        if (groups.size() > MOST_GROUPS
                || stragglers.stream().anyMatch(late -> late.stack().size() > FRAMES)) {
            String more =
                    groups.size() > MOST_GROUPS ? Words.count(groups.size() - MOST_GROUPS, "more stack") + "; " : "";
            out.line("  " + more + "-o json has each straggler with its whole stack");
        }
    }

    private static void group(Printer out, Site site, List<StragglerView> alike) {
        StragglerView oldest = alike.get(0);
        List<String> agents =
                alike.stream().map(StragglerView::agent).distinct().toList();
        String names = agents.stream().limit(MOST_NAMES).collect(Collectors.joining(", "))
                + (agents.size() > MOST_NAMES ? " and " + (agents.size() - MOST_NAMES) + " more" : "");
        out.line();
        out.line(
                Span.bold("  " + names),
                Span.plain(": thread \"" + oldest.thread() + "\" has been inside gate " + site.gate() + " for "
                        + Words.millis((double) oldest.ageMillis())
                        + (alike.size() > 1
                                ? ", and at least " + (alike.size() - 1) + " more at the same place"
                                : "")));
        site.frames().forEach(frame -> out.line("      at " + frame));
    }

    /** The top frame, then the innermost frames of the application's own code. */
    private static List<String> telling(List<String> stack) {
        List<String> own = stack.stream()
                .skip(1)
                .filter(frame -> !PLUMBING.matcher(frame).matches())
                .toList();
        return (own.isEmpty() ? stack.stream() : Stream.concat(stack.stream().limit(1), own.stream()))
                .limit(FRAMES)
                .toList();
    }
}
