package io.fleetpoint.spring;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.internal.Probes;
import io.fleetpoint.servlet.GateFilter;
import jakarta.servlet.DispatcherType;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Configuration(proxyBeanMethods = false)
final class HttpWiring {
    @Bean
    @ConditionalOnProperty(name = "fleetpoint.http.enabled", matchIfMissing = true)
    FilterRegistrationBean<GateFilter> fleetpointFilter(WiredGates gates, Environment environment) {
        gates.declare("http");
        var filter =
                new FilterRegistrationBean<>(new GateFilter(gates.agent(), gates.waitingLimit(), ungated(environment)));
        filter.setOrder(Ordered.HIGHEST_PRECEDENCE + 2); // After Boot's encoding and observation filters.
        filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
        return filter;
    }

    /** A request that waits for a connection takes a thread too, and one pause may close every pool. */
    @Bean
    SmartInitializingSingleton fleetpointPoolLimits(WiredGates gates) {
        return () -> {
            List<Gate> pools = gates.all().stream()
                    .filter(gate -> gate.name().startsWith("jdbc:"))
                    .toList();
            pools.forEach(pool -> pool.waitingLimit(gates.waitingLimit() / pools.size()));
        };
    }

    /** The actuator's paths, and those that its health groups add, are never gated. */
    private static List<String> ungated(Environment environment) {
        List<String> paths =
                new ArrayList<>(AgentProperties.list(environment, "fleetpoint.http.ungated", Probes.USUAL));
        String servlet = trimmed(environment.getProperty("spring.mvc.servlet.path", ""));
        String base = trimmed(environment.getProperty("management.endpoints.web.base-path", "/actuator"));
        String health = trimmed(environment.getProperty("management.endpoints.web.path-mapping.health", "health"));
        paths.add(servlet + (base.isEmpty() ? health : base));
        paths.add(servlet + "/livez");
        paths.add(servlet + "/readyz");
        for (String probe : List.of("liveness", "readiness")) {
            String added =
                    environment.getProperty("management.endpoint.health.group." + probe + ".additional-path", "");
            if (added.startsWith("server:")) {
                paths.add(servlet + trimmed(added.substring("server:".length())));
            }
        }
        return paths;
    }

    private static String trimmed(String path) {
        String bare = path.replaceAll("^/+|/+$", "");
        return bare.isEmpty() ? "" : "/" + bare;
    }
}
