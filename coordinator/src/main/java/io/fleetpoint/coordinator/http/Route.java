package io.fleetpoint.coordinator.http;

import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.function.Function;

/**
 * One line of the API.
 *
 * @param path as OpenAPI writes it, with {@code {name}} for a parameter
 * @param query the query parameters that it takes
 */
record Route(
        HttpMethod method,
        String path,
        AccessControl.Rule rule,
        List<String> query,
        Input input,
        Function<HttpCall, Future<?>> handler) {
    enum Input {
        /** No body. */
        NONE,
        /** No body, and any query parameter: the handler checks those that are not listed. */
        OPEN_QUERY,
        /** A body, which is read into memory. */
        BODY,
        /** The handler reads the request itself. */
        STREAM
    }
}
