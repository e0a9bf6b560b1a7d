package io.fleetpoint.integrations.boot;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.util.backoff.FixedBackOff;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** One Kafka listener for each way in which Spring Kafka keeps records or sleeps. */
@RestController
public class Listeners {
    private static final String TOPIC = "ticks";
    private static final long LONG_MILLIS = 120_000;

    private final ConsumerFactory<Object, Object> consumers;
    private final KafkaListenerEndpointRegistry containers;
    private AutoCloseable ungated;

    Listeners(ConsumerFactory<Object, Object> consumers, KafkaListenerEndpointRegistry containers) {
        this.consumers = consumers;
        this.containers = containers;
    }

    @KafkaListener(topics = TOPIC, id = "${spring.application.name}-plain")
    void plain(String value) {
        Journal.write("plain");
    }

    @KafkaListener(topics = TOPIC, id = "${spring.application.name}-inline", containerFactory = "inlineFactory")
    void inline(String value) {
        Journal.write("inline");
    }

    @KafkaListener(
            topics = TOPIC,
            id = "${spring.application.name}-batch",
            containerFactory = "retrying",
            batch = "true")
    void batch(List<String> values) {
        fail("batch-retry");
    }

    @KafkaListener(topics = TOPIC, id = "${spring.application.name}-seek", containerFactory = "retrying")
    void seek(String value) {
        fail("record-retry");
    }

    @KafkaListener(topics = TOPIC, id = "${spring.application.name}-kept", containerFactory = "keeping")
    void kept(String value) {
        fail("kept-record-retry");
    }

    @KafkaListener(topics = TOPIC, id = "${spring.application.name}-async")
    CompletableFuture<Void> async(String value) {
        return CompletableFuture.runAsync(() -> Journal.writeSlowly("async"), task -> new Thread(task).start());
    }

    @KafkaListener(
            topics = TOPIC,
            id = "${spring.application.name}-idle",
            containerFactory = "idling",
            autoStartup = "false")
    void idle(String value) {
        Journal.write("idle");
    }

    @KafkaListener(
            topics = TOPIC,
            id = "${spring.application.name}-slow",
            containerFactory = "backingOff",
            autoStartup = "false")
    void slow(String value) {
        fail("back-off");
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<Object, Object> inlineFactory(
            ConsumerFactory<Object, Object> consumers) {
        var factory = new ConcurrentKafkaListenerContainerFactory<Object, Object>();
        factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(consumers.getConfigurationProperties()));
        return factory;
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<Object, Object> retrying(ConsumerFactory<Object, Object> consumers) {
        return handling(consumers, forever(100));
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<Object, Object> keeping(ConsumerFactory<Object, Object> consumers) {
        DefaultErrorHandler handler = forever(100);
        handler.setSeekAfterError(false);
        return handling(consumers, handler);
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<Object, Object> backingOff(
            ConsumerFactory<Object, Object> consumers) {
        return handling(consumers, forever(LONG_MILLIS));
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<Object, Object> idling(ConsumerFactory<Object, Object> consumers) {
        var factory = handling(consumers, new DefaultErrorHandler());
        factory.getContainerProperties().setIdleBetweenPolls(LONG_MILLIS);
        return factory;
    }

    @EventListener(ApplicationReadyEvent.class)
    void startAContainerThatIsNoBean(ApplicationReadyEvent ready) {
        var properties = new ContainerProperties(TOPIC);
        properties.setGroupId(ready.getApplicationContext().getId() + "-no-bean");
        properties.setMessageListener((MessageListener<Object, Object>) record -> Journal.write("no-bean"));
        new KafkaMessageListenerContainer<>(consumers, properties).start();
    }

    @GetMapping("/listener/{id}/{verb}")
    void control(@PathVariable("id") String id, @PathVariable("verb") String verb) {
        var container = containers.getListenerContainer(id);
        switch (verb) {
            case "start" -> container.start();
            case "resume" -> container.resume();
            case "stop" -> container.stop(() -> Journal.write(id + "-stopped"));
            default -> throw new IllegalArgumentException(verb);
        }
    }

    @GetMapping("/ungated/{kind}")
    void openUngated(@PathVariable("kind") String kind) throws Exception {
        if (ungated != null) {
            ungated.close();
        }
        Map<String, Object> settings = new HashMap<>(consumers.getConfigurationProperties());
        settings.remove("auto.offset.reset");
        settings.remove("isolation.level");
        settings.putAll(Map.of("client.id", kind, "group.id", kind));
        ungated = kind.equals("share")
                ? Class.forName("org.apache.kafka.clients.consumer.KafkaShareConsumer")
                        .asSubclass(AutoCloseable.class)
                        .getConstructor(Map.class)
                        .newInstance(settings)
                : new KafkaConsumer<>(settings);
    }

    private static ConcurrentKafkaListenerContainerFactory<Object, Object> handling(
            ConsumerFactory<Object, Object> consumers, DefaultErrorHandler handler) {
        var factory = new ConcurrentKafkaListenerContainerFactory<Object, Object>();
        factory.setConsumerFactory(consumers);
        factory.setCommonErrorHandler(handler);
        return factory;
    }

    private static DefaultErrorHandler forever(long millis) {
        return new DefaultErrorHandler(new FixedBackOff(millis, FixedBackOff.UNLIMITED_ATTEMPTS));
    }

    private static void fail(String kind) {
        Journal.write(kind);
        throw new IllegalStateException("try again");
    }
}
