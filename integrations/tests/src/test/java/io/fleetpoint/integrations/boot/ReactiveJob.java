package io.fleetpoint.integrations.boot;

import java.time.Duration;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

public class ReactiveJob {
    @Scheduled(fixedRate = 100)
    Mono<Long> run() {
        return Mono.delay(Duration.ofMillis(900)).doOnNext(tick -> Journal.write("reactive-method"));
    }
}
