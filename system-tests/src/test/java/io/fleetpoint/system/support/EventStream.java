package io.fleetpoint.system.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.HttpClients;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.rest.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A client of {@code /v1/events}. */
public final class EventStream implements AutoCloseable {
    public record Event(String id, String kind, JsonNode data) {}

    private final Stream<String> lines;
    private final Iterator<String> next;

    /** {@code lastEventId} is empty to start from now. */
    public EventStream(CoordinatorProcess node, String lastEventId) {
        HttpResponse<Stream<String>> response = HttpClients.builder()
                .build()
                .sendAsync(
                        HttpRequest.newBuilder(URI.create(node.url() + "/v1/events"))
                                .header("Last-Event-ID", lastEventId)
                                .build(),
                        HttpResponse.BodyHandlers.ofLines())
                .join();
        assertThat(response.headers().firstValue("Content-Type")).hasValue("text/event-stream");
        lines = response.body();
        next = lines.iterator();
    }

    /** The id after which the stream begins. Call this first. */
    public String start() {
        String line = next.next();
        return line.startsWith("id: ") ? line.substring("id: ".length()) : start();
    }

    /** The events up to and including the first that is accepted. */
    public List<Event> until(Predicate<Event> last) {
        long deadlineNanos = System.nanoTime() + Await.LIMIT.toNanos();
        List<Event> events = new ArrayList<>();
        Map<String, String> fields = new HashMap<>();
        while (events.isEmpty() || !last.test(events.get(events.size() - 1))) {
            assertThat(System.nanoTime() - deadlineNanos)
                    .as("the wait after %s", events)
                    .isNegative();
            String[] field = next.next().split(": ", 2);
            if (field.length == 2) {
                fields.put(field[0], field[1]);
            } else if (fields.containsKey("data")) {
                events.add(new Event(fields.get("id"), fields.get("event"), Json.parse(fields.remove("data"))));
            }
        }
        return events;
    }

    @Override
    public void close() {
        lines.close();
    }
}
