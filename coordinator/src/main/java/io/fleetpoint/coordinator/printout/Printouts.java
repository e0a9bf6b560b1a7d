package io.fleetpoint.coordinator.printout;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.results.PayloadSource;
import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each agent printed. One agent's text is in memory at a time, and writing blocks. */
public record Printouts(String id, List<Report.AgentResult> results, PayloadSource payloads) {
    private static final ObjectWriter JSON =
            new ObjectMapper().writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET);

    /** It has either {@code output} or the {@code reason} that there is none. */
    record Printout(
            String name, @Nullable String output, @Nullable String reason) {}

    record All(String id, Iterator<Printout> agents) {}

    public void writeJson(OutputStream out) throws IOException {
        JSON.writeValue(
                out,
                new All(
                        id,
                        results.stream().map(result -> read(result, payloads)).iterator()));
        out.write('\n');
    }

    public void writeText(OutputStream out) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        for (Report.AgentResult result : results) {
            Printout printout = read(result, payloads);
            text.write(
                    "== " + Text.oneLine(printout.name() + (printout.reason() == null ? "" : ": " + printout.reason()))
                            + "\n");
            for (String line :
                    Objects.requireNonNullElse(printout.output(), "").lines().toList()) {
                text.write(
                        Stream.of(line.split("\t", -1)).map(Text::oneLine).collect(Collectors.joining("\t", "", "\n")));
            }
        }
        text.flush();
    }

    static Printout read(Report.AgentResult result, PayloadSource payloads) {
        if (result.payloadNode() == null) {
            return new Printout(result.name(), null, PayloadSource.whyNone(result));
        }
        try (InputStream in = payloads.open(result)) {
            return new Printout(
                    result.name(), new String(in.readNBytes(DumpPayload.MAX_BYTES), StandardCharsets.UTF_8), null);
        } catch (IOException e) {
            return new Printout(result.name(), null, "its output cannot be read: " + e.getMessage());
        }
    }
}
