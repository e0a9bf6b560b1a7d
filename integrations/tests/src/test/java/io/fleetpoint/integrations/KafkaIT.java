package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.kafka.GatedConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.kafka.annotation.KafkaListener;

@Tag("real-parts")
class KafkaIT extends FleetCase {
    private static final int MAX_POLL_INTERVAL_MILLIS = 4000;

    private static TemporaryWorkspace brokerWorkspace;
    private static String broker;

    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final List<String> sent = new ArrayList<>();

    @BeforeAll
    static void startBroker() throws Exception {
        brokerWorkspace = new TemporaryWorkspace();
        broker = KafkaBroker.start(brokerWorkspace);
    }

    @AfterAll
    static void stopBroker() {
        brokerWorkspace.close();
    }

    @BeforeEach
    void createTopic() throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker))) {
            admin.createTopics(List.of(new NewTopic(fleet.app, 2, (short) 1)))
                    .all()
                    .get();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aHoldLongerThanThePollIntervalCausesNoRebalanceAndLosesOrRepeatsNothing(String protocol) throws Exception {
        Fleetpoint agent = fleet.agent();
        List<String> rebalances = new ArrayList<>();
        try (Consumer<String, String> consumer = GatedConsumer.wrap(agent, consumer(protocol))) {
            consumer.subscribe(List.of(fleet.app), new Rebalances(rebalances));
            send(50);
            pollUntil(consumer, () -> !seen.isEmpty());
            fleet.assertWorkIsInside("kafka");

            var draining = fleet.beginPause(agent.gate("kafka"));
            List<String> inHand = List.copyOf(seen);
            pollUntil(consumer, draining::isDone);
            send(50);
            long outlasted = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(MAX_POLL_INTERVAL_MILLIS + 1000);
            pollUntil(consumer, () -> System.nanoTime() - outlasted > 0);
            assertThat(seen).isEqualTo(inHand);
            assertThat(consumer.paused()).isEmpty();

            draining.join().release();
            pollUntil(consumer, () -> seen.size() >= sent.size());
            assertThat(seen).containsExactlyInAnyOrderElementsOf(sent);
            assertThat(rebalances).containsExactly("assigned");
        }
        fleet.assertDrains("kafka");
    }

    @Test
    void aSuccessorGetsTheRecordsThatWerePutBack() throws Exception {
        Fleetpoint agent = fleet.agent();
        send(20);
        Fleet.Pause pause;
        try (Consumer<String, String> first = GatedConsumer.wrap(agent, consumer("classic"))) {
            pause = fleet.pause("kafka");
            first.subscribe(List.of(fleet.app));
            pollUntil(first, () -> agent.gates().get(0).waiting() == 1);
        }
        pause.release();
        try (Consumer<String, String> second = consumer("classic")) {
            second.subscribe(List.of(fleet.app));
            pollUntil(second, () -> seen.size() >= sent.size());
        }
        assertThat(seen).containsExactlyInAnyOrderElementsOf(sent);
    }

    @Test
    void aPartitionThatTheApplicationPausesDuringAHoldStaysPaused() throws Exception {
        Fleetpoint agent = fleet.agent();
        send(20);
        TopicPartition own = new TopicPartition(fleet.app, 0);
        try (Consumer<String, String> consumer = GatedConsumer.wrap(agent, consumer("classic"))) {
            Fleet.Pause pause = fleet.pause("kafka");
            consumer.assign(List.of(own, new TopicPartition(fleet.app, 1)));
            pollUntil(consumer, () -> agent.gates().get(0).waiting() == 1);
            consumer.pause(List.of(own));
            pause.release();
            pollUntil(consumer, () -> seen.size() >= 10);
            assertThat(consumer.paused()).containsExactly(own);
            assertThat(seen).allMatch(value -> Integer.parseInt(value) % 2 == 1);
        }
    }

    @Test
    void theStarterGatesAKafkaListener() throws Exception {
        var context = fleet.workspace.own(new SpringApplicationBuilder(Listening.class)
                .web(WebApplicationType.NONE)
                .run(
                        "--spring.application.name=" + fleet.app,
                        "--fleetpoint.coordinator=" + fleet.coordinator.url(),
                        "--spring.kafka.bootstrap-servers=" + broker,
                        "--spring.kafka.consumer.auto-offset-reset=earliest"));
        List<String> heard = context.getBean(Listening.class).heard;
        Fleet.Pause pause = fleet.pause("kafka");
        send(20);
        Fleet.awaitWaiting(context.getBean(Fleetpoint.class), 1);
        assertThat(heard).isEmpty();
        pause.release();
        Await.until("all are heard", () -> heard.size() >= sent.size());
        fleet.assertDrains("kafka");
        assertThat(heard).containsExactlyInAnyOrderElementsOf(sent);
    }

    private Consumer<String, String> consumer(String protocol) {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker,
                        "group.id",
                        fleet.app,
                        "group.protocol",
                        protocol,
                        "auto.offset.reset",
                        "earliest",
                        "auto.commit.interval.ms",
                        10,
                        "max.poll.records",
                        7,
                        "max.poll.interval.ms",
                        MAX_POLL_INTERVAL_MILLIS),
                new StringDeserializer(),
                new StringDeserializer());
    }

    private void pollUntil(Consumer<String, String> consumer, BooleanSupplier done) throws Exception {
        Await.until("the consumer is done", () -> {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> seen.add(record.value()));
            return done.getAsBoolean();
        });
    }

    private void send(int count) throws Exception {
        try (var producer = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", broker, "linger.ms", 0),
                new StringSerializer(),
                new StringSerializer())) {
            for (int i = 0; i < count; i++) {
                String value = Integer.toString(sent.size());
                producer.send(new ProducerRecord<>(fleet.app, i % 2, null, value))
                        .get();
                sent.add(value);
            }
        }
    }

    private record Rebalances(List<String> events) implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            if (!partitions.isEmpty()) {
                events.add("assigned");
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            events.add("revoked");
        }
    }

    @EnableAutoConfiguration(exclude = HibernateJpaAutoConfiguration.class)
    static class Listening {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @KafkaListener(topics = "${spring.application.name}", groupId = "${spring.application.name}")
        void hear(String value) {
            heard.add(value);
        }
    }
}
