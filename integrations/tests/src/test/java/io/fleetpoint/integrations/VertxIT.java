package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.vertx.GateHandler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class VertxIT extends HttpGateCase {
    @Override
    int serve(Fleetpoint agent) {
        // With one event loop, a handler that parked it would silence the probe.
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        fleet.workspace.own(() -> vertx.close().await());
        agent.gate("http").waitingLimit(WAITING_LIMIT);
        Router router = Router.router(vertx);
        router.route()
                .handler(new GateHandler(agent))
                .handler(BodyHandler.create(false))
                .handler(request -> {
                    ran.add(request.request().query());
                    switch (request.normalizedPath()) {
                        case "/later" -> answers.add(request::end);
                        case "/own" -> request.response().endHandler(end -> {}).end();
                        case "/deaf" ->
                            request.response()
                                    .exceptionHandler(failure -> {})
                                    .endHandler(end -> {})
                                    .closeHandler(closed -> answers.add(request::end))
                                    .bodyEndHandler(end -> {});
                        case "/fail" -> request.fail(500);
                        default -> request.end(Objects.toString(request.body().asString(), ""));
                    }
                });
        return vertx.createHttpServer()
                .requestHandler(router)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    @Test
    void aResponseWithItsOwnEndHandlerLeavesTheGate() throws Exception {
        assertThat(Http.get(url + "/own?a").status()).isEqualTo(200);
        fleet.assertDrains("http");
    }

    @Test
    void aRequestThatReplacesEveryHandlerLeavesTheGateWithItsClient() throws Exception {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), port)) {
            client.getOutputStream()
                    .write("GET /deaf?a HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            Await.until("it runs", () -> ran.contains("a"));
        }
        answers.take().run();
        fleet.assertDrains("http");
    }

    @Test
    void aRequestWhoseClientHasLeftIsInsideUntilTheApplicationDropsIt() throws Exception {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), port)) {
            client.getOutputStream()
                    .write("GET /later?a HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            Await.until("it runs", () -> !answers.isEmpty());
        }
        System.gc();
        fleet.assertWorkIsInside("http");
        answers.clear();
        Await.until("its pass is closed", () -> {
            System.gc();
            return agent.gates().get(0).inside() == 0;
        });
    }

    @Test
    void aParkedRequestWhoseClientLeavesNeverRuns() throws Exception {
        Fleet.Pause pause = fleet.pause("http");
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), port)) {
            client.getOutputStream()
                    .write("GET /work?a HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            Fleet.awaitWaiting(agent, 1);
        }
        Fleet.awaitWaiting(agent, 0);
        pause.release();
        fleet.assertDrains("http");
        assertThat(ran).isEmpty();
    }
}
