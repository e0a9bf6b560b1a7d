package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.servlet.GateFilter;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServer;

class ServletIT extends HttpGateCase {
    @Override
    int serve(Fleetpoint agent) {
        return serve(new TomcatServletWebServerFactory(0), new GateFilter(agent, WAITING_LIMIT, List.of("/healthz")));
    }

    private int serve(TomcatServletWebServerFactory tomcat, GateFilter gate) {
        tomcat.setAddress(InetAddress.getLoopbackAddress());
        tomcat.setBaseDirectory(fleet.workspace.path("tomcat").toFile());
        WebServer server = tomcat.getWebServer(context -> {
            var filter = context.addFilter("gate", gate);
            filter.setAsyncSupported(true);
            filter.addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), false, "/*");
            var servlet = context.addServlet("work", new Work());
            servlet.setAsyncSupported(true);
            servlet.addMapping("/*");
        });
        fleet.workspace.own(server::destroy);
        server.start();
        return server.getPort();
    }

    @Test
    void aRequestThatIsDispatchedAgainDuringADrainRunsOn() throws Exception {
        var reply = Fleet.getLater(url + "/again?a");
        Runnable dispatch = answers.take();
        var draining = fleet.beginPause(agent.gate("http"));
        dispatch.run();
        Runnable answer = answers.take();
        assertThat(draining).isNotDone();
        answer.run();
        assertThat(reply.join().status()).isEqualTo(200);
        draining.join().release();
    }

    @Test
    void anotherGatesRefusalBecomes503() throws Exception {
        agent.gate("inner").waitingLimit(0);
        Fleet.Pause pause = fleet.pause("inner");
        assertThat(Http.get(url + "/inner?a").status()).isEqualTo(503);
        pause.release();
    }

    @Test
    void aRefusalAfterTheRequestWentAsynchronousStillEndsIt() throws Exception {
        agent.gate("inner").waitingLimit(0);
        Fleet.Pause pause = fleet.pause("inner");
        assertThat(Http.get(url + "/async-inner?a").status()).isEqualTo(503);
        pause.release();
        fleet.assertDrains("http");
    }

    @Test
    void aBurstBeyondThePoolAndItsConnectionsWaitsWhileProbesAnswerAndAllIsGivenBack() throws Exception {
        var protocol = new AtomicReference<AbstractProtocol<?>>();
        TomcatServletWebServerFactory tomcat = new TomcatServletWebServerFactory(0);
        tomcat.addConnectorCustomizers(connector -> {
            protocol.set((AbstractProtocol<?>) connector.getProtocolHandler());
            protocol.get().setMinSpareThreads(1);
            protocol.get().setMaxThreads(1);
            protocol.get().setMaxConnections(8);
        });
        agent.gate("http").waitingLimit(Gate.DEFAULT_WAITING_LIMIT);
        String small = "http://127.0.0.1:" + serve(tomcat, new GateFilter(agent));
        Fleet.Pause pause = fleet.pause("http");
        var parked = IntStream.range(0, 40)
                .mapToObj(id -> Fleet.getLater(small + "/work?" + id))
                .toList();
        Fleet.awaitWaiting(agent, parked.size());
        assertThat(Http.get(small + "/healthz?probe").status()).isEqualTo(200);

        pause.release();
        assertThat(parked).allMatch(reply -> reply.join().isOk());
        assertThat(ran).hasSize(parked.size() + 1).doesNotHaveDuplicates();
        var threads = (ThreadPoolExecutor) protocol.get().getExecutor();
        Await.until("the lent threads have gone", () -> threads.getPoolSize() == 1);
        assertThat(threads.getMaximumPoolSize()).isEqualTo(1);
        assertThat(protocol.get().getMaxConnections()).isEqualTo(8);
    }

    @Test
    void aPoolThatCannotGrowKeepsAThreadForProbes() throws Exception {
        ExecutorService four = Executors.newFixedThreadPool(4);
        fleet.workspace.own(four::shutdownNow);
        Executor sizeless = Executors.unconfigurableExecutorService(four);
        TomcatServletWebServerFactory tomcat = new TomcatServletWebServerFactory(0);
        tomcat.addProtocolHandlerCustomizers(protocol -> protocol.setExecutor(sizeless));
        agent.gate("http").waitingLimit(Gate.DEFAULT_WAITING_LIMIT);
        String fixed = "http://127.0.0.1:" + serve(tomcat, new GateFilter(agent));
        Fleet.Pause pause = fleet.pause("http");
        var replies = IntStream.range(0, 8)
                .mapToObj(id -> Fleet.getLater(fixed + "/work?" + id))
                .toList();
        Await.until(
                "each waits or is refused",
                () -> replies.stream().filter(CompletableFuture::isDone).count()
                                + agent.gates().get(0).waiting()
                        == replies.size());
        assertThat(agent.gates().get(0).waiting()).isLessThan(4);
        assertThat(Http.get(fixed + "/healthz?probe").status()).isEqualTo(200);
        assertThat(pause.release().toString()).contains("unless a waiting limit is set");
    }

    private final class Work extends HttpServlet {
        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            ran.add(request.getQueryString());
            switch (request.getPathInfo()) {
                case "/later" -> answers.add(request.startAsync()::complete);
                case "/again" -> {
                    AsyncContext async = request.startAsync();
                    answers.add(() -> async.dispatch("/later"));
                }
                case "/fail" -> throw new ServletException("as the test wants");
                case "/inner" -> agent.gate("inner").enter().close();
                case "/async-inner" -> {
                    request.startAsync().setTimeout(0);
                    agent.gate("inner").enter().close();
                }
                default ->
                    response.getOutputStream().write(request.getInputStream().readAllBytes());
            }
        }
    }
}
