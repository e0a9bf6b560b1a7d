package io.fleetpoint.harness.load;

import io.fleetpoint.harness.Await;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A blocking HTTP call on a kept-alive connection, which costs the load generators little. */
public final class Http {
    static {
        // A POST that is quietly sent again would hide a failure.
        System.setProperty("sun.net.http.retryPost", "false");
        System.setProperty("http.maxConnections", "64");
    }

    private Http() {}

    /**
     * What came back.
     *
     * @param status 0 if there was no answer, and then the body says why
     */
    public record Reply(int status, String body) {
        public boolean isOk() {
            return status / 100 == 2;
        }
    }

    public static Reply get(String url) {
        return call(url, null);
    }

    public static Reply post(String url, String json) {
        return call(url, json);
    }

    private static Reply call(String url, @Nullable String json) {
        try {
            var call = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
            call.setReadTimeout((int) Await.LIMIT.toMillis());
            call.setRequestProperty("Accept", "*/*");
            if (json != null) {
                call.setDoOutput(true);
                call.setRequestProperty("Content-Type", "application/json");
                call.getOutputStream().write(json.getBytes(StandardCharsets.UTF_8));
            }
            int status = call.getResponseCode();
            try (InputStream body = status < 400 ? call.getInputStream() : call.getErrorStream()) {
                return new Reply(status, body == null ? "" : new String(body.readAllBytes(), StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            return new Reply(0, e.toString());
        }
    }
}
