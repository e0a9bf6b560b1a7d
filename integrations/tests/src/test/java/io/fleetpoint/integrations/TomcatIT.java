package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.integrations.webapp.ShopServlet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.Logger;

/** The system's own Tomcat, with one more flag. */
@Tag("real-parts")
class TomcatIT extends FleetCase {
    private static final String SERVLET = ShopServlet.class.getName();

    private Path ledger;
    private ChildProcess tomcat;
    private String url;

    static Stream<String> jdks() {
        assertThat(System.getProperty("test.jdks")).as("-Dtest.jdks").isNotBlank();
        return Arrays.stream(System.getProperty("test.jdks").split(","));
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void itIsPausedAndResumedThroughTheWeaver(String jdk) throws Exception {
        start(jdk);

        Fleet.Pause pause = fleet.pause("http");
        var parked = Stream.of("a", "b", "c", "d", "e", "f")
                .map(id -> Fleet.getLater(url + "/place?" + id))
                .toList();
        fleet.awaitWaiting("http", 6);
        assertThat(Http.get(url + "/place?refused").status()).isEqualTo(503);
        assertThat(Http.get(url + "/healthz").body()).isEqualTo("up");
        assertThat(ledger).isEmptyFile();
        pause.release();
        assertThat(parked).allMatch(reply -> reply.join().isOk());
        assertThat(Files.readAllLines(ledger)).containsExactlyInAnyOrder("a", "b", "c", "d", "e", "f");

        var later = Fleet.getLater(url + "/later?later");
        Await.until("the request has begun", () -> Files.readAllLines(ledger).contains("later"));
        fleet.assertWorkIsInside("http");
        Http.get(url + "/healthz/answer");
        assertThat(later.join().status()).isEqualTo(200);
        fleet.assertDrains("http");

        assertThat(Http.get(url + "/overdue?overdue").status()).isEqualTo(500);
        fleet.assertWorkIsInside("http");
        Http.get(url + "/healthz/finish");
        fleet.assertDrains("http");

        assertWaitsAt("orders", "/place");
        assertWaitsAt("jdbc", "/driver");
        assertWaitsAt("jdbc", "/tomcat");
        String session = assertWaitsAt("jdbc", "/hikari");
        assertThat(Http.get(url + "/hikari?same").body()).isEqualTo(session);
        assertThat(assertWaitsAt("jdbc", "/hikari"))
                .as("the session after an eviction")
                .isNotEqualTo(session);
        assertThat(tomcat.output()).doesNotContain("fleetpoint:", "WARNING:", "Exception");
    }

    private String assertWaitsAt(String gate, String path) throws Exception {
        Files.writeString(ledger, "");
        Fleet.Pause pause = fleet.pause(gate);
        fleet.awaitWaiting(gate, 0);
        var reply = Fleet.getLater(url + path + "?parked");
        fleet.awaitWaiting(gate, 1);
        assertThat(ledger).isEmptyFile();
        pause.release();
        assertThat(reply.join().status()).as(path).isEqualTo(200);
        assertThat(ledger).hasContent("parked");
        return reply.join().body();
    }

    private void start(String jdk) throws Exception {
        int port = Ports.free();
        url = "http://127.0.0.1:" + port;
        ledger = Files.createFile(fleet.workspace.path("ledger"));
        Path base = fleet.workspace.path("tomcat");
        Files.createDirectories(base.resolve("temp"));
        Files.writeString(Files.createDirectories(base.resolve("conf")).resolve("server.xml"), """
            <Server port="-1"><Service name="Catalina">
              <Connector address="127.0.0.1" port="%d"/>
              <Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>
            </Service></Server>
            """.formatted(port));
        deploy(base.resolve("webapps/ROOT/WEB-INF"));
        tomcat = fleet.workspace.start(
                "tomcat",
                Map.of(
                        "JAVA_HOME",
                        jdk,
                        "JRE_HOME",
                        jdk,
                        "CATALINA_BASE",
                        base.toString(),
                        "CATALINA_OPTS",
                        String.join(" ", Jdk.QUICK_START) + " -Dledger=" + ledger + " " + WeaverIT.FLAG,
                        "FLEETPOINT_COORDINATOR",
                        fleet.coordinator.url(),
                        "FLEETPOINT_LABELS",
                        "app=" + fleet.app,
                        "FLEETPOINT_WAITING_LIMIT",
                        "6",
                        "FLEETPOINT_GATES",
                        "http;jdbc;orders=" + SERVLET + "#place*"),
                List.of(System.getProperty("test.tomcat", "/usr/share/tomcat10") + "/bin/catalina.sh", "run"));
        tomcat.await("is up", () -> Http.get(url + "/healthz").isOk());
    }

    private static void deploy(Path webInf) throws Exception {
        String classFile = SERVLET.replace('.', '/') + ".class";
        Path servlet = webInf.resolve("classes").resolve(classFile);
        Files.createDirectories(servlet.getParent());
        Files.copy(WeaverIT.home(ShopServlet.class).resolve(classFile), servlet);
        Path lib = Files.createDirectory(webInf.resolve("lib"));
        for (Class<?> library : List.of(HikariDataSource.class, JdbcDataSource.class, Logger.class)) {
            Files.copy(WeaverIT.home(library), lib.resolve(library.getSimpleName() + ".jar"));
        }
    }
}
