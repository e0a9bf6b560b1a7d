package io.fleetpoint.coordinator.dump;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.results.Payloads;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The result of a {@code thread-dump}. Only one agent's payload is open or in memory at a time. */
public final class DumpResult {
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
     * @throws ProblemException for an unknown format or agent, before anything is written
     * @throws IOException only from {@code out}: an agent whose payload cannot be read is reported as silent
     */
    public static void write(OperationView operation, Report report, Payloads payloads, DumpView view, OutputStream out)
            throws IOException {
        Format chosen = Format.named(view.format());
        List<Report.AgentResult> results = report.select(operation.id(), view.agent());
        Writer writer = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        switch (chosen) {
            case TEXT -> new TextWriter(writer, view.full()).write(merge(operation, results, payloads, view));
            case COLLAPSED -> CollapsedWriter.write(merge(operation, results, payloads, view), writer);
            case HTML -> HtmlWriter.write(merge(operation, results, payloads, view.withIdle()), view.idle(), writer);
            case JSON -> {
                JSON.writeValue(writer, merge(operation, results, payloads, view));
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

    private static FleetDump merge(
            OperationView operation, List<Report.AgentResult> results, Payloads payloads, DumpView view) {
        Merger merger = new Merger(Merger.BUDGET_BYTES, view);
        results.forEach(result -> merger.add(Answer.read(result, payloads)));
        return merger.finish(operation.id(), operation.selector());
    }
}
