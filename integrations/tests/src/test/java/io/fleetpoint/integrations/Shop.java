package io.fleetpoint.integrations;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import java.net.http.HttpClient;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** The Spring Boot application that the starter is tried on. */
@EnableAutoConfiguration(exclude = HibernateJpaAutoConfiguration.class)
@EnableScheduling
@RestController
class Shop {
    final AtomicInteger ticks = new AtomicInteger();
    private final JdbcTemplate database;
    private final Fleetpoint agent;

    Shop(JdbcTemplate database, Fleetpoint agent) {
        this.database = database;
        this.agent = agent;
    }

    @Bean
    RestTemplate plainTemplate() {
        return new RestTemplate();
    }

    @Bean
    RestClient plainClient() {
        return RestClient.create();
    }

    @Bean
    HttpClient jdkClient() {
        return HttpClient.newHttpClient();
    }

    @Scheduled(fixedDelay = 10)
    void tick() {
        ticks.incrementAndGet();
    }

    @GetMapping("/query")
    Integer query() {
        return database.queryForObject("select 7", Integer.class);
    }

    @GetMapping("/header")
    String header(@RequestHeader(name = Pass.HEADER, defaultValue = "none") String header) {
        return header;
    }

    @GetMapping("/callable")
    Callable<String> callable() {
        return () -> agent.passHeader().orElse("none");
    }
}
