package io.fleetpoint.coordinator.dump;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.results.PayloadSource;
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
        return DumpFormat.named(format).contentType;
    }

    /**
     * Writes the result, blocking, and flushes {@code out} without closing it.
     *
     * @throws ProblemException for an unknown format or agent, before anything is written
     * @throws IOException only from {@code out}: an agent whose payload cannot be read is reported as silent
     */
    public static void write(
            OperationView operation, Report report, PayloadSource payloads, RenderOptions options, OutputStream out)
            throws IOException {
        DumpFormat chosen = DumpFormat.named(options.format());
        List<Report.AgentResult> results = report.select(operation.id(), options.agent());
        Writer writer = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        switch (chosen) {
            case TEXT -> new TextWriter(writer, options.full()).write(merge(operation, results, payloads, options));
            case COLLAPSED -> CollapsedWriter.write(merge(operation, results, payloads, options), writer);
            case HTML ->
                HtmlWriter.write(merge(operation, results, payloads, options.withIdle()), options.idle(), writer);
            case JSON -> {
                JSON.writeValue(writer, merge(operation, results, payloads, options));
                writer.write('\n');
            }
            case JSTACK -> {
                JstackWriter jstack = new JstackWriter(writer);
                for (Report.AgentResult result : results) {
                    jstack.write(AgentDump.read(result, payloads));
                }
            }
        }
        writer.flush();
    }

    private static FleetDump merge(
            OperationView operation, List<Report.AgentResult> results, PayloadSource payloads, RenderOptions options) {
        DumpMerger merger = new DumpMerger(DumpMerger.BUDGET_BYTES, options);
        results.forEach(result -> merger.add(AgentDump.read(result, payloads)));
        return merger.finish(operation.id(), operation.selector());
    }
}
