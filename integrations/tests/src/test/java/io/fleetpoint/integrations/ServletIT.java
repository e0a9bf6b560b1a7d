package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.examples.lab.Http;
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
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServer;

class ServletIT extends HttpGateCase {
    @Override
    int serve(Fleetpoint agent) {
        TomcatServletWebServerFactory tomcat = new TomcatServletWebServerFactory(0);
        tomcat.setAddress(InetAddress.getLoopbackAddress());
        tomcat.setBaseDirectory(fleet.lab.path("tomcat").toFile());
        WebServer server = tomcat.getWebServer(context -> {
            var filter = context.addFilter("gate", new GateFilter(agent, WAITING_LIMIT, List.of("/healthz")));
            filter.setAsyncSupported(true);
            filter.addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), false, "/*");
            var servlet = context.addServlet("work", new Work());
            servlet.setAsyncSupported(true);
            servlet.addMapping("/*");
        });
        fleet.lab.own(server::destroy);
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
