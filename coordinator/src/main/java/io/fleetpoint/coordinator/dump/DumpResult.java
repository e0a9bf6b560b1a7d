package io.fleetpoint.coordinator.dump;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.proto.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The result of a {@code thread-dump}. Only one agent's payload is open or in memory at a time. */
public final class DumpResult {
    private static final int NAMES_IN_AN_ERROR = 20;
    private static final ObjectWriter JSON =
            new ObjectMapper().writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET);

    private DumpResult() {}

    /** The format's media type, or a {@link ProblemException} (400) that names the known formats. */
    public static String contentType(String format) {
        return Format.named(format).contentType;
    }

    /**
     * Writes the result, blocking, and flushes {@code out} without closing it.
     *
     * @param agent the one agent to show, or null for all
     * @throws ProblemException for an unknown format or agent, before anything is written
     * @throws IOException only from {@code out}: an agent whose payload cannot be read is reported as silent
     */
    public static void write(
            OperationView operation,
            Report report,
            Payloads payloads,
            String format,
            @Nullable String agent,
            OutputStream out)
            throws IOException {
        Format chosen = Format.named(format);
        List<Report.AgentResult> results = select(operation, report, agent);
        Writer writer = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        switch (chosen) {
            case TEXT -> new TextWriter(writer).write(merge(operation, results, payloads));
            case JSON -> {
                JSON.writeValue(writer, merge(operation, results, payloads));
                writer.write('\n');
            }
            case JSTACK -> {
                JstackWriter jstack = new JstackWriter(writer);
                for (Report.AgentResult result : results) {
                    jstack.write(Answer.read(result, payloads));
                }
            }
        }
        writer.flush();
    }

    private static FleetDump merge(OperationView operation, List<Report.AgentResult> results, Payloads payloads) {
        Merger merger = new Merger(Merger.BUDGET_BYTES);
        results.forEach(result -> merger.add(Answer.read(result, payloads)));
        return merger.finish(operation.id(), operation.selector());
    }

    private static List<Report.AgentResult> select(OperationView operation, Report report, @Nullable String agent) {
        List<Report.AgentResult> all = report.agents().stream()
                .sorted(Comparator.comparing(Report.AgentResult::name))
                .toList();
        if (agent == null) {
            return all;
        }
        List<Report.AgentResult> named =
                all.stream().filter(result -> result.name().equals(agent)).toList();
        if (named.isEmpty()) {
            String known = all.stream()
                    .limit(NAMES_IN_AN_ERROR)
                    .map(result -> Text.oneLine(result.name()))
                    .collect(Collectors.joining(", "));
            String more = all.size() > NAMES_IN_AN_ERROR ? " and " + (all.size() - NAMES_IN_AN_ERROR) + " more" : "";
            throw new ProblemException(
                    404,
                    "operation " + operation.id() + " has no agent " + Text.quote(agent) + "; its agents: "
                            + (all.isEmpty() ? "none" : known + more));
        }
        return named;
    }
}
