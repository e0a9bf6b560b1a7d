package io.fleetpoint.integrations.held;

import com.zaxxer.hikari.HikariDataSource;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.jdbc.GatedDataSource;
import io.fleetpoint.servlet.GateFilter;
import jakarta.servlet.DispatcherType;
import javax.sql.DataSource;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;

/** The filter and the data source as the manual has them, without the starter. */
public class PlainWiring {
    private final Fleetpoint agent = Fleetpoint.builder().start();

    @Bean
    FilterRegistrationBean<GateFilter> gateFilter() {
        var filter = new FilterRegistrationBean<>(new GateFilter(agent));
        filter.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
        filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
        return filter;
    }

    @Bean
    DataSource dataSource() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1");
        return GatedDataSource.wrap(agent, "shop", pool);
    }
}
