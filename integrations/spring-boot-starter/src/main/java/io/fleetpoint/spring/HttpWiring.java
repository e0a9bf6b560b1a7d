package io.fleetpoint.spring;

import io.fleetpoint.calls.support.UngatedPaths;
import io.fleetpoint.servlet.GateFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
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
        OptionalInt limit = waitingLimit(environment);
        return first(
                limit.isPresent()
                        ? new GateFilter(gates.agent(), limit.getAsInt(), ungated(environment))
                        : new GateFilter(gates.agent(), ungated(environment)));
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.http.enabled", havingValue = "false")
    FilterRegistrationBean<PoolExpandingFilter> fleetpointThreadLending(WiredGates gates, Environment environment) {
        return first(new PoolExpandingFilter(gates.agent(), waitingLimit(environment)));
    }

    private static <F extends Filter> FilterRegistrationBean<F> first(F filter) {
        var registration = new FilterRegistrationBean<>(filter);
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 2); // After Boot's encoding and observation filters.
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
        return registration;
    }

    private static OptionalInt waitingLimit(Environment environment) {
        var limit = Binder.get(environment).bind("fleetpoint.http.waiting-limit", Integer.class);
        return limit.isBound() ? OptionalInt.of(limit.get()) : OptionalInt.empty();
    }

    /** The actuator's paths, and those that its health groups add, are never gated. */
    private static List<String> ungated(Environment environment) {
        List<String> paths =
                new ArrayList<>(AgentProperties.list(environment, "fleetpoint.http.ungated", UngatedPaths.USUAL));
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
