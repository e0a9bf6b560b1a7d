package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.integrations.boot.Listeners;
import io.fleetpoint.integrations.boot.ReactiveJob;
import io.fleetpoint.integrations.boot.Service;
import io.fleetpoint.jdbc.GatedDataSource;
import io.fleetpoint.kafka.GatedConsumer;
import io.fleetpoint.servlet.GateFilter;
import io.fleetpoint.spring.FleetpointAutoConfiguration;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.InjectSoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The starter in a JVM of its own on each version of Spring Boot, judged by the files that its work writes. The step
 * {@code boot-versions} resolves the class paths and runs this by name.
 */
@Tag("real-parts")
@ExtendWith(SoftAssertionsExtension.class)
class BootVersionsMatrix extends FleetCase {
    private static final List<String> SCHEDULED =
            List.of("scheduled-method", "task-scheduler", "executor-service", "boots-executor", "own-executor");
    private static final List<String> LISTENERS =
            List.of("plain", "inline", "no-bean", "batch-retry", "record-retry", "kept-record-retry", "async");

    /** Longer than any work of the application's takes to show. */
    private static final long HOLD_MILLIS = 1000;

    private static TemporaryWorkspace brokerWorkspace;
    private static String broker;
    private static KafkaProducer<String, String> producer;

    @InjectSoftAssertions
    private SoftAssertions softly;

    private ChildProcess service;
    private String url;

    static List<String> versions() {
        return List.of(System.getProperty("boot.versions").split(" ", -1));
    }

    static List<String> oldestAndNewest() {
        List<String> all = versions();
        return List.of(all.get(0), all.get(all.size() - 1));
    }

    @BeforeAll
    static void startBroker() throws Exception {
        brokerWorkspace = new TemporaryWorkspace();
        broker = KafkaBroker.start(brokerWorkspace);
        producer = brokerWorkspace.own(new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", broker), new StringSerializer(), new StringSerializer()));
        // Enough that the slowest listener never runs out.
        send(1000);
    }

    @AfterAll
    static void stopBroker() {
        brokerWorkspace.close();
    }

    @ParameterizedTest
    @MethodSource("versions")
    void withTheActuatorKafkaAndReactorEveryGateHoldsItsWork(String version) throws Exception {
        start(version, "full", ReactiveJob.class.getName(), Listeners.class.getName());
        assertRequestsWait("http", "http", true);
        assertRequestsWait("jdbc:shop", "jdbc", true);
        assertClientsSendThePass("RestClient", "RestTemplate", "WebClient");
        assertThat(Http.get(url + "/actuator/metrics/fleetpoint.gate.inside").body())
                .contains("jdbc:shop");
        assertARollingStepWithdrawsReadiness();

        List<String> scheduled = new ArrayList<>(SCHEDULED);
        scheduled.add("reactive-method");
        assertHolds("scheduled", scheduled, () -> {});
        // A resume wakes the consumer, which is Spring's cue to retry the record that it has kept.
        assertHolds("kafka", LISTENERS, () -> control("kept", "resume"));

        assertSleepingListenersDrainAndRetryingOnesStop();
        assertAnUngatedConsumerRefusesPauses(version.startsWith("3.") ? "raw" : "share");
    }

    @ParameterizedTest
    @MethodSource("oldestAndNewest")
    void withoutThemEveryGateHoldsItsWork(String version) throws Exception {
        assertThat(classPath(version, "bare"))
                .doesNotContain("micrometer-core", "spring-boot-actuator", "spring-kafka", "reactor-core");
        start(version, "bare");
        assertRequestsWait("http", "http", false);
        assertRequestsWait("jdbc:shop", "jdbc", false);
        assertClientsSendThePass("RestClient", "RestTemplate");
        assertHolds("scheduled", SCHEDULED, () -> {});
    }

    private void assertRequestsWait(String gate, String kind, boolean probed) throws Exception {
        assertThat(Http.get(url + "/query").body()).isEqualTo("7");
        Fleet.Pause pause = fleet.pause(gate);
        long before = done(kind);
        var reply = Fleet.getLater(url + "/query");
        Thread.sleep(HOLD_MILLIS / 4);
        if (probed) {
            for (String probe : List.of("liveness", "readiness", "db")) {
                softly.assertThat(Fleet.getLater(url + "/actuator/health/" + probe))
                        .as("%s in a pause of %s", probe, gate)
                        .succeedsWithin(10, TimeUnit.SECONDS)
                        .extracting(Http.Reply::status)
                        .isEqualTo(200);
            }
        }
        assertThat(done(kind)).as(gate).isEqualTo(before);
        pause.release();
        assertThat(reply.join().body()).isEqualTo("7");
        assertThat(done(kind)).isEqualTo(before + 1);
    }

    private void assertClientsSendThePass(String... clients) {
        for (String client : clients) {
            softly.assertThat(Http.get(url + "/call/" + client).body())
                    .as(client)
                    .isEqualTo("http");
        }
    }

    private void assertARollingStepWithdrawsReadiness() {
        Http.Reply rolled = Http.post(fleet.coordinator.url() + "/v1/operations?wait=30s", """
            {"type": "action", "selector": "app=%s", "mode": "rolling", "params": {"name": "look"}}
            """.formatted(fleet.app));
        assertThat(done("REFUSING_TRAFFIC")).as(rolled.body()).isOne();
    }

    private void assertHolds(String gate, List<String> kinds, Runnable inTheHold) throws Exception {
        service.await("does all of " + kinds, () -> !done(kinds).containsValue(0L));
        Fleet.Pause pause = fleet.pause(gate);
        Map<String, Long> before = done(kinds);
        send(5);
        inTheHold.run();
        Thread.sleep(HOLD_MILLIS);
        Map<String, Long> after = done(kinds);
        kinds.forEach(kind ->
                softly.assertThat(after.get(kind)).as(kind + " in the hold").isEqualTo(before.get(kind)));
        pause.release();
        service.await("goes on with " + kinds, () -> kinds.stream().allMatch(kind -> done(kind) > after.get(kind)));
    }

    private void assertSleepingListenersDrainAndRetryingOnesStop() throws Exception {
        control("idle", "start");
        control("slow", "start");
        service.await("begins to sleep", () -> done("idle") > 0 && done("back-off") > 0);
        Fleet.Pause pause = fleet.pause("kafka");
        List<String> retrying = List.of("batch-retry", "kept-record-retry");
        Map<String, Long> before = done(retrying);
        control("batch", "stop");
        control("kept", "stop");
        service.await("stops both", () -> done(fleet.app + "-batch-stopped") + done(fleet.app + "-kept-stopped") == 2);
        assertThat(done(retrying)).isEqualTo(before);
        pause.release();
        assertThat(done("idle")).as("one batch before the idle time").isEqualTo(2);
        assertThat(done("back-off")).as("one try before the back-off").isOne();
    }

    private void assertAnUngatedConsumerRefusesPauses(String kind) throws Exception {
        assertThat(Http.get(url + "/ungated/" + kind).status()).isEqualTo(200);
        assertThat(fleet.refusal("kafka")).contains("a Kafka consumer is not gated", ": " + kind);
        service.await("says that its gate is incomplete", this::isKafkaIncomplete);
        assertThat(Http.get(url + "/ungated/excluded-1").status()).isEqualTo(200);
        service.await("has a whole gate again", () -> !isKafkaIncomplete());
        fleet.assertDrains("kafka");
    }

    private boolean isKafkaIncomplete() throws Exception {
        return fleet.coordinator.rest().gates(fleet.app, "kafka").toString().contains("is not gated");
    }

    private void control(String listener, String verb) {
        Http.Reply reply = Http.get(url + "/listener/" + fleet.app + "-" + listener + "/" + verb);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    }

    private void start(String version, String variant, String... beans) throws Exception {
        int port = Ports.free();
        url = "http://127.0.0.1:" + port;
        Files.writeString(fleet.workspace.path("application.properties"), """
            spring.application.name=%s
            fleetpoint.coordinator=%s
            fleetpoint.max-pause=1m30s
            fleetpoint.hook-timeout=PT20S
            fleetpoint.join-timeout=20s
            fleetpoint.kafka.exclude=excluded
            server.address=127.0.0.1
            server.port=%d
            spring.datasource.hikari.pool-name=shop
            spring.kafka.bootstrap-servers=%s
            spring.kafka.consumer.auto-offset-reset=earliest
            spring.kafka.consumer.max-poll-records=2
            spring.kafka.consumer.fetch-max-wait=100ms
            logging.level.org.springframework.kafka=off
            management.endpoints.web.exposure.include=health,metrics
            management.endpoint.health.probes.enabled=true
            management.endpoint.health.show-details=always
            """.formatted(
                        fleet.app, fleet.coordinator.url(), port, broker));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath(version, variant)));
        command.addAll(Jdk.QUICK_START);
        command.add(Service.class.getName());
        command.addAll(List.of(beans));
        service = fleet.workspace.start("Boot-" + version, Map.of(), command);
        service.await("has started", () -> done("started") > 0);
        assertThat(service.output()).contains("(v" + version + ")");
    }

    private static String classPath(String version, String variant) throws Exception {
        List<String> entries = new ArrayList<>();
        entries.add(
                Files.readString(Checkout.ROOT.resolve("integrations/tests/target/boot/" + version + "/" + variant)));
        for (Class<?> part : List.of(
                Service.class,
                FleetpointAutoConfiguration.class,
                GatedDataSource.class,
                GateFilter.class,
                GatedConsumer.class,
                PassExecutor.class,
                Fleetpoint.class)) {
            entries.add(Path.of(part.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString());
        }
        return String.join(File.pathSeparator, entries);
    }

    private static void send(int count) {
        for (int i = 0; i < count; i++) {
            var unused = producer.send(new ProducerRecord<>("ticks", "tick"));
        }
        producer.flush();
    }

    private long done(String kind) {
        return fleet.workspace.path(kind).toFile().length();
    }

    private Map<String, Long> done(List<String> kinds) {
        return kinds.stream().collect(Collectors.toMap(kind -> kind, this::done));
    }
}
