package io.fleetpoint.coordinator.relay;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.results.PeerResults;
import io.fleetpoint.coordinator.results.ResultFile;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads the other nodes' files over HTTP. */
public final class PeerResultClient implements PeerResults {
    public static final String PATH = "/v1/peer/results/";

    private static final long ANSWER_SECONDS = 3;

    private final Context context;
    private final PeerClient client;
    private final Supplier<List<Node>> nodes;

    /** {@code nodes} is called on the context. */
    public PeerResultClient(Context context, PeerClient client, Supplier<List<Node>> nodes) {
        this.context = context;
        this.client = client;
        this.nodes = nodes;
    }

    @Override
    public Optional<InputStream> open(String node, ResultFile file) throws IOException {
        CompletableFuture<Optional<InputStream>> opened = new CompletableFuture<>();
        context.runOnContext(ignored -> Future.succeededFuture()
                .compose(start -> ask(node, file, this::body))
                .onSuccess(opened::complete)
                .onFailure(opened::completeExceptionally));
        try {
            // The request has shorter limits of its own. This one is for a loop that has stopped.
            return opened.get(10 * ANSWER_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the server is stopping", e);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(
                    e.getCause() instanceof ProblemException known ? known.getMessage() : "it does not answer", e);
        }
    }

    /** Call this on the context. The reader gets the response before any of its body arrives. */
    public <T> Future<T> ask(String node, ResultFile file, Function<HttpClientResponse, T> reader) {
        String url = nodes.get().stream()
                .filter(known -> known.getId().equals(node))
                .findFirst()
                .orElseThrow(() -> new ProblemException(503, "its address is not known"))
                .getUrl();
        return client.request(HttpMethod.GET, url, PATH + file.path())
                .compose(request -> request.idleTimeout(TimeUnit.SECONDS.toMillis(ANSWER_SECONDS))
                        .send()
                        .map(response -> {
                            // From here on the reader sets the pace, and notices a stall itself.
                            request.idleTimeout(TimeUnit.HOURS.toMillis(1));
                            return reader.apply(response);
                        }));
    }

    private Optional<InputStream> body(HttpClientResponse response) {
        return switch (response.statusCode()) {
            case 200 -> Optional.of(new BlockingResponseStream(context, response));
            case 410 -> Optional.empty();
            default -> throw new ProblemException(503, "it answers " + response.statusCode());
        };
    }
}
