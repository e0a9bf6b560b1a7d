package io.fleetpoint.coordinator.relay;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.peers.ClusterSecret;
import io.fleetpoint.proto.Link;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The relays of node b behind a port on loopback. {@code /stream} relays its body unread; other paths read it first. */
final class Follower implements AutoCloseable {
    final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    final ScriptedCluster cluster = new ScriptedCluster();
    final PeerClient peers = new PeerClient(vertx, new ClusterSecret("secret"), null);
    final LinkRelay links = new LinkRelay(vertx, cluster.leaders, peers);

    /** How many requests have been given to the relay. */
    final AtomicInteger arrived = new AtomicInteger();

    final String url;
    private final Context context = vertx.getOrCreateContext();
    private final RequestRelay requests = new RequestRelay(cluster.leaders, peers);

    Follower() {
        Router router = Router.router(vertx);
        router.route(Link.PATH).handler(routing -> answer(routing, () -> links.accept(routing.request())));
        router.route("/stream").handler(routing -> relay(routing, null));
        router.route().handler(routing -> routing.request().body().onSuccess(body -> relay(routing, body)));
        url = serve(router);
    }

    private void relay(RoutingContext routing, Buffer body) {
        answer(
                routing,
                () -> requests.atLeader(routing, body, () -> routing.response().end("served by b")));
        arrived.incrementAndGet();
    }

    static void answer(RoutingContext routing, Supplier<Future<?>> handler) {
        Future.succeededFuture().compose(start -> handler.get().mapEmpty()).onFailure(failure -> {
            if (routing.response().headWritten() || !(failure instanceof ProblemException refusal)) {
                routing.request().connection().close();
            } else {
                routing.response()
                        .setStatusCode(refusal.problem().status())
                        .end(refusal.problem().detail());
            }
        });
    }

    /** Starts a server with the limits on frames that a node has, and returns its URL. */
    String serve(Handler<HttpServerRequest> handler) {
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setMaxWebSocketFrameSize(Link.MAX_FRAME_BYTES)
                .setMaxWebSocketMessageSize(Link.MAX_FRAME_BYTES);
        return "http://127.0.0.1:"
                + vertx.createHttpServer(options)
                        .requestHandler(handler)
                        .listen(0, "127.0.0.1")
                        .await()
                        .actualPort();
    }

    /** Starts a server and makes it the leader, node a. */
    String follow(Handler<HttpServerRequest> leader) {
        String leaderUrl = serve(leader);
        onLoop(() -> cluster.elect("a", leaderUrl));
        return leaderUrl;
    }

    void onLoop(Runnable task) {
        CompletableFuture.runAsync(task, run -> context.runOnContext(ignored -> run.run()))
                .join();
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
