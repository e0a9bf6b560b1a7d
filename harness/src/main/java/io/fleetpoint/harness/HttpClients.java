package io.fleetpoint.harness;

import java.net.http.HttpClient;

/** Makes the harness's HTTP clients. The JDK reads their settings once, so they are set here before the first one. */
public final class HttpClients {
    static {
        // The open-loop load asks for a new connection for each request, and counts each one that is refused.
        System.setProperty("jdk.httpclient.allowRestrictedHeaders", "connection");
        System.setProperty("jdk.httpclient.disableRetryConnect", "true");
    }

    private HttpClients() {}

    public static HttpClient.Builder builder() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY);
    }
}
