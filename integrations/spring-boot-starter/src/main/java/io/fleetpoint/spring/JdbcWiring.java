package io.fleetpoint.spring;

import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

@ConditionalOnProperty(name = "fleetpoint.jdbc.enabled", matchIfMissing = true)
@Configuration(proxyBeanMethods = false)
final class JdbcWiring {
    private static final String OPEN_IN_VIEW = "openEntityManagerInViewInterceptor";

    private JdbcWiring() {}

    @Bean
    static DataSourceGating fleetpointDataSources(ConfigurableListableBeanFactory beans, Environment environment) {
        return new DataSourceGating(beans, AgentProperties.list(environment, "fleetpoint.jdbc.exclude", List.of()));
    }

    @Bean
    static SmartInitializingSingleton fleetpointOpenInViewWarning(ConfigurableListableBeanFactory beans) {
        return () -> {
            if (beans.containsBean(OPEN_IN_VIEW)) {
                LogFactory.getLog(JdbcWiring.class)
                        .warn("Open-session-in-view keeps a connection until its request ends, so a pause of a jdbc"
                                + " gate waits for whole requests. Set spring.jpa.open-in-view=false.");
            }
        };
    }

    @Bean
    static HealthGating fleetpointDatabaseHealth(DataSourceGating fleetpointDataSources) {
        return new HealthGating(fleetpointDataSources);
    }
}
