package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.integrations.pools.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every pool, whichever way it is gated. The tests of a class share one {@link Worker}. */
@Tag("real-parts")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class PoolsCase {
    private static final Pattern UNUSED_JARS =
            Pattern.compile("hibernate|kafka-|kafka_|spring-orm|vertx-|netty|scala|rocksdb|micrometer-(core|jakarta)");

    Fleet fleet;
    private final String mode;
    private Path hosts;
    private String url;
    private int moves;
    private Fleet.Pause held;
    private boolean open;

    PoolsCase(String mode) {
        this.mode = mode;
    }

    String gate(String source) {
        return "jdbc:" + source;
    }

    boolean isOnClassPath(String entry) {
        return true;
    }

    List<String> options() {
        return List.of();
    }

    @BeforeAll
    void startWorker() throws Exception {
        fleet = new Fleet();
        hosts = fleet.workspace.path("hosts");
        move();
        int port = Ports.free();
        url = "http://127.0.0.1:" + port;
        List<String> command = new ArrayList<>(List.of(Jdk.CURRENT.tool("java")));
        command.addAll(Jdk.QUICK_START);
        command.addAll(options());
        command.addAll(List.of(
                "-Djdk.net.hosts.file=" + hosts,
                "-Dpostgres.port=" + Ports.free(),
                "-Dsun.net.httpserver.nodelay=true",
                "-DCoordinatorEnvironmentBean.transactionStatusManagerEnable=false",
                "-cp",
                classPath()
                        .filter(entry -> !UNUSED_JARS.matcher(entry).find() || entry.contains("fleetpoint-"))
                        .filter(this::isOnClassPath)
                        .collect(Collectors.joining(":")),
                Worker.class.getName(),
                "" + port,
                mode));
        ChildProcess worker = fleet.workspace.start(
                "worker",
                Map.of("FLEETPOINT_COORDINATOR", fleet.coordinator.url(), "FLEETPOINT_LABELS", "app=" + fleet.app),
                command);
        worker.await("is up", () -> Http.get(url + "/any/ping").isOk());
    }

    /** With {@code -Dpools.boot=VERSION}, Spring's jars are those that {@code boot-versions} has listed for it. */
    private static Stream<String> classPath() throws IOException {
        Stream<String> own = Stream.of(System.getProperty("java.class.path").split(":"));
        String boot = System.getProperty("pools.boot");
        if (boot == null) {
            return own;
        }
        String listed = Files.readString(Checkout.ROOT.resolve("integrations/tests/target/boot/" + boot + "/full"));
        return Stream.concat(
                Stream.of(listed.strip().split(":")), own.filter(entry -> !entry.contains("/org/springframework/")));
    }

    @AfterEach
    void leaveNothingToTheNextTest() throws Exception {
        run("any", "start");
        if (held != null) {
            release();
        }
        if (open) {
            close();
        }
        run("any", "join");
    }

    @AfterAll
    void stopWorker() {
        fleet.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hikari", "tomcat", "dbcp", "c3p0", "druid", "agroal", "ucp", "lazyRouter", "lazyReadOnly"})
    void afterASwitchByDnsEveryConnectionLeadsToTheNewAddress(String source) throws Exception {
        fleet.assertDrains(gate(source));
        assertThat(run(source, "addresses")).startsWith("[127.");
        hold(source);
        String moved = move();
        release();
        assertThat(run(source, "addresses")).isEqualTo("[" + moved + "]");
    }

    /** First, so that no other pause has emptied the pool. */
    @Test
    @Order(0)
    void aPoolThatHasLentNothingYetIsEvictedToo() throws Exception {
        hold("prefilled");
        String moved = move();
        release();
        assertThat(run("prefilled", "addresses")).isEqualTo("[" + moved + "]");
    }

    @Test
    void aPoolThatCannotBeEvictedLendsNoDeadConnection() throws Exception {
        fleet.assertDrains(gate("unknown"));
        run("unknown", "addresses");
        hold("unknown");
        run("any", "stop");
        run("any", "start");
        release();
        assertThat(run("unknown", "addresses")).startsWith("[127.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hikari", "tomcat", "dbcp", "c3p0", "druid", "agroal", "ucp", "lazyRouter"})
    void aBacklogLeavesOneOfThePoolsThreeConnectionsSpare(String source) throws Exception {
        fleet.assertDrains(gate(source));
        run(source, "addresses");
        hold(source);
        assertThat(run(source, "queueSingle")).as("waiting").isEqualTo("6");
        release();
        assertThat(run(source, "join")).as("failed").isEqualTo("0");
        assertThat(run(source, "mostBorrowed")).isIn("1", "2");
    }

    /**
     * Two pools can time a borrower out with a connection to spare. Agroal misses one that is returned just as the
     * borrower begins to wait, and UCP may not grow for a borrower that comes while it is growing for another.
     */
    @ParameterizedTest
    @ValueSource(strings = {"hikari", "tomcat", "dbcp", "c3p0", "druid", "lazyRouter"})
    void aBacklogOfNestedBorrowsDoesNotExhaustThePool(String source) throws Exception {
        fleet.assertDrains(gate(source));
        run(source, "addresses");
        hold(source);
        assertThat(run(source, "queueNested")).as("waiting").isEqualTo("6");
        release();
        assertThat(run(source, "join")).as("failed").isEqualTo("0");
    }

    @Test
    void hikariDoesNotBackOffFromADatabaseThatIsAwayInAHold() throws Exception {
        fleet.assertDrains(gate("hikari"));
        run("hikari", "addresses");
        hold("hikari");
        run("any", "stop");
        run("hikari", "expire");
        assertThat(run("hikari", "queueOne")).isEqualTo("1");
        assertThat(run("hikari", "failedConnects")).isEqualTo("0");
        run("any", "start");
        release();
        assertThat(run("hikari", "join")).as("failed").isEqualTo("0");
    }

    @ParameterizedTest
    @CsvSource({
        "plain,getConnection",
        "plain,login",
        "plain,builder",
        "plain,unwrapped",
        "hikari,resultSet",
        "agroal,jta",
        "agroal,jtaMarkedForRollback",
        "agroal,jtaLeftOpen",
        "agroal,jtaFlushedAtCommit"
    })
    void workIsInsideUntilItEnds(String source, String way) throws Exception {
        assertInsideUntilClosed(source, way);
    }

    @Test
    void aJtaTransactionMayBorrowAgainWhileItsGateDrains() throws Exception {
        fleet.assertDrains(gate("agroal"));
        open("agroal", "jta");
        var pause = Fleet.inBackground(() -> fleet.pause(gate("agroal")));
        Await.until("new work waits", () -> run("agroal", "queueProbe").equals("1"));
        assertThat(run("agroal", "insert")).isEqualTo("1");
        boolean heldTooEarly = pause.isDone();
        close();
        pause.join().release();
        assertThat(heldTooEarly).isFalse();
    }

    void assertInsideUntilClosed(String source, String way) throws Exception {
        fleet.assertDrains(gate(source)); // Replaces the connections that an earlier test has killed.
        open(source, way);
        RestResponse reply = fleet.ask(gate(source), "100ms");
        if (reply.status() == 201) {
            held = fleet.held(reply);
        }
        assertThat(reply.json().path("stragglers").findValuesAsText("gate"))
                .as(reply.body())
                .contains(gate(source));
        assertThat(reply.status()).as(reply.body()).isEqualTo(409);
        close();
        fleet.assertDrains(gate(source));
    }

    void hold(String source) throws Exception {
        held = fleet.pause(gate(source));
    }

    void release() throws Exception {
        Fleet.Pause pause = held;
        held = null;
        pause.release();
    }

    String run(String source, String step) throws Exception {
        Http.Reply reply = Http.get(url + "/" + source + "/" + step);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return reply.body();
    }

    void open(String source, String way) throws Exception {
        run(source, way);
        open = true;
    }

    private void close() throws Exception {
        open = false;
        run("any", "close");
    }

    private String move() throws Exception {
        String address = "127.0.0." + (2 + moves++);
        Files.writeString(
                hosts,
                address + " db.test\n127.0.0.1 localhost "
                        + InetAddress.getLocalHost().getHostName() + "\n");
        return address;
    }
}
