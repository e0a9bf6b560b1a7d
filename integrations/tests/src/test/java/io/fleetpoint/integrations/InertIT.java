package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.jdbc.GatedDataSource;
import io.fleetpoint.kafka.GatedConsumer;
import java.util.List;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

class InertIT {
    private final Fleetpoint inert = Fleetpoint.builder().start();

    @Test
    void poolsAndConsumersAreNotWrapped() {
        var pool = new JdbcDataSource();
        var consumer = new MockConsumer<String, String>("earliest");
        assertThat(GatedDataSource.wrap(inert, "orders", pool)).isSameAs(pool);
        assertThat(GatedConsumer.wrap(inert, consumer)).isSameAs(consumer);
    }

    @Test
    void callsAndTasksCarryNothing() {
        Runnable task = () -> {};
        try (Pass pass = inert.gate("work").enter()) {
            assertThat(inert.passHeader()).isEmpty();
            assertThat(PassExecutor.carry(task, List.of(inert.gate("work")))).isSameAs(task);
        }
    }
}
