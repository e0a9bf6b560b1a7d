package io.fleetpoint.harness.rest;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.util.stream.Stream;

/** An HTTP response, with the times at which its request was about to be sent and it had arrived. */
public record RestResponse(HttpResponse<String> response, long sentNanos, long receivedNanos) {
    public RestResponse expect(int status) {
        require(status() == status, "the status " + status);
        return this;
    }

    public RestResponse expectSuccess() {
        require(isSuccess(), "a success");
        return this;
    }

    public boolean isSuccess() {
        return status() / 100 == 2;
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
        require(header("Content-Type").startsWith("application/problem+json"), "the content type of a problem");
        String detail = text("detail");
        require(detail.lines().count() == 1, "one line of detail");
        require(
                Stream.of("Exception", "io.fleetpoint", "com.fasterxml").noneMatch(detail::contains),
                "no Java name in the detail");
        return detail;
    }

    private void require(boolean holds, String expected) {
        if (!holds) {
            throw new AssertionError(
                    "expected " + expected + ", but " + response.request() + " answered " + status() + ": " + body());
        }
    }
}
