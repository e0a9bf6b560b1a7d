package io.fleetpoint.calls;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** An {@link HttpClient} that sends {@link Pass#HEADER} for the passes of the thread that makes each call. */
public final class PassHttpClient extends HttpClient {
    private final Fleetpoint agent;
    private final HttpClient client;

    private PassHttpClient(Fleetpoint agent, HttpClient client) {
        this.agent = agent;
        this.client = client;
    }

    /** On a JDK whose clients can be closed, close the one that you passed in. */
    public static HttpClient wrap(Fleetpoint agent, HttpClient client) {
        return new PassHttpClient(agent, client);
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> body) throws IOException, InterruptedException {
        return client.send(withHeader(request), body);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, BodyHandler<T> body) {
        return client.sendAsync(withHeader(request), body);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request, BodyHandler<T> body, @Nullable PushPromiseHandler<T> pushes) {
        return client.sendAsync(withHeader(request), body, pushes);
    }

    private HttpRequest withHeader(HttpRequest request) {
        return agent.passHeader()
                .map(value -> HttpRequest.newBuilder(request, (name, old) -> true)
                        .setHeader(Pass.HEADER, value)
                        .build())
                .orElse(request);
    }

    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return client.newWebSocketBuilder();
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }
}
