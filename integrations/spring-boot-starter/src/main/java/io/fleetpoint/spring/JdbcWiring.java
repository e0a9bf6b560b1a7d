package io.fleetpoint.spring;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.health.CompositeHealthContributor;
import org.springframework.boot.actuate.health.HealthContributor;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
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

    @ConditionalOnClass(HealthIndicator.class)
    @Configuration(proxyBeanMethods = false)
    static class Health {
        @Bean
        static BeanPostProcessor fleetpointDatabaseHealth() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    return name.equals("dbHealthContributor") && bean instanceof HealthContributor database
                            ? ungated(database)
                            : bean;
                }
            };
        }

        private static HealthContributor ungated(HealthContributor contributor) {
            if (contributor instanceof CompositeHealthContributor composite) {
                Map<String, HealthContributor> parts = new LinkedHashMap<>();
                composite.forEach(part -> parts.put(part.getName(), ungated(part.getContributor())));
                return CompositeHealthContributor.fromMap(parts);
            }
            return contributor instanceof HealthIndicator indicator
                    ? (HealthIndicator) () -> DataSourceGating.outsideGates(indicator::health)
                    : contributor;
        }
    }
}
