package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.console.ConsoleFiles;
import io.fleetpoint.proto.Text;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.Map;

/** Serves the console, which is only a client of the other routes. */
final class ConsoleRoutes {
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri"
                    + " 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private ConsoleRoutes() {}

    static Future<?> send(HttpCall call, String name) {
        return call.context()
                .executeBlocking(() -> ConsoleFiles.find(name), false)
                .compose(found -> {
                    String text = found.orElseThrow(
                            () -> new ProblemException(404, "the console has no file " + Text.quote(name)));
                    call.routing()
                            .response()
                            .putHeader("Content-Security-Policy", POLICY)
                            .putHeader("Referrer-Policy", "no-referrer")
                            .putHeader("Cache-Control", "no-cache");
                    return call.answer(
                            200,
                            TYPES.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8",
                            Buffer.buffer(text));
                });
    }
}
