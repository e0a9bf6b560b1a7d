package io.fleetpoint.harness.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;

/** An HTTP response, with the times at which its request was about to be sent and it had arrived. */
public record RestResponse(HttpResponse<String> response, long sentNanos, long receivedNanos) {
    public RestResponse expect(int status) {
        assertThat(response.statusCode())
                .as("the status of %s, which answered %s", response.request(), body())
                .isEqualTo(status);
        return this;
    }

    public int status() {
        return response.statusCode();
    }

    public String body() {
        return response.body();
    }

    public JsonNode json() {
        return Json.parse(body());
    }

    public String text(String field) {
        return Json.text(json(), field);
    }

    public String header(String name) {
        return response.headers().firstValue(name).orElse("");
    }

    /** Checks that this is a problem with one line of detail, and returns the line. */
    public String problem(int status) {
        expect(status);
        assertThat(header("Content-Type")).startsWith("application/problem+json");
        assertThat(text("detail")).hasLineCount(1).doesNotContain("Exception", "io.fleetpoint", "com.fasterxml");
        return text("detail");
    }
}
