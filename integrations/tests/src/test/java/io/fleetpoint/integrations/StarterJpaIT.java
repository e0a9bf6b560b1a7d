package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.fleetpoint.harness.Await;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

@Tag("real-parts")
class StarterJpaIT extends FleetCase {
    @Test
    void aFactoryThatHasThePoolItselfRefusesPausesOfThatGateOnly() throws Exception {
        fleet.workspace.own(new SpringApplicationBuilder(TwoFactories.class)
                .web(WebApplicationType.NONE)
                .run("--spring.application.name=" + fleet.app, "--fleetpoint.coordinator=" + fleet.coordinator.url()));
        Await.until(
                "the gate is incomplete",
                () -> !fleet.coordinator
                                .rest()
                                .gates(fleet.app, "jdbc:bypassed")
                                .isEmpty()
                        && !fleet.coordinator
                                .rest()
                                .gates(fleet.app, "jdbc:bypassed")
                                .get(0)
                                .path("incomplete")
                                .asText()
                                .isEmpty());
        assertThat(fleet.refusal("jdbc:bypassed")).contains("the bean onThePool uses the pool directly");
        fleet.assertDrains("jdbc:used");
    }

    @EnableAutoConfiguration
    static class TwoFactories {
        private final HikariDataSource pool = pool();

        @Bean
        DataSource used() {
            return pool();
        }

        @Bean
        DataSource bypassed() {
            return new TransactionAwareDataSourceProxy(pool);
        }

        @Bean
        LocalContainerEntityManagerFactoryBean onTheBean(@Qualifier("used") DataSource used) {
            return factory(used);
        }

        @Bean
        LocalContainerEntityManagerFactoryBean onThePool() {
            return factory(pool);
        }

        private static HikariDataSource pool() {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl("jdbc:h2:mem:");
            return pool;
        }

        private static LocalContainerEntityManagerFactoryBean factory(DataSource source) {
            var factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(source);
            factory.setPackagesToScan("no.entities");
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            return factory;
        }
    }
}
