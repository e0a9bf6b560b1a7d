package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestInitializer;

/** Sends {@link Pass#HEADER} from a {@code RestClient} or {@code RestTemplate} that the starter cannot reach. */
public final class PassInitializer implements ClientHttpRequestInitializer {
    private final Fleetpoint agent;

    public PassInitializer(Fleetpoint agent) {
        this.agent = agent;
    }

    @Override
    public void initialize(ClientHttpRequest request) {
        agent.passHeader().ifPresent(value -> request.getHeaders().set(Pass.HEADER, value));
    }
}
