package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.GateFigures;
import io.fleetpoint.jdbc.GatedDataSource;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcIT extends FleetCase {
    private static final String GATE = "jdbc:orders";

    private Fleetpoint agent;
    private HikariDataSource pool;
    private DataSource gated;
    private JdbcTemplate database;

    @BeforeEach
    void wrapPool() {
        agent = fleet.agent();
        pool = fleet.workspace.own(new HikariDataSource());
        pool.setJdbcUrl("jdbc:h2:mem:" + fleet.app + ";DB_CLOSE_DELAY=-1");
        pool.setMaximumPoolSize(2);
        gated = GatedDataSource.wrap(agent, "orders", pool);
        database = new JdbcTemplate(gated);
        database.execute("create table orders (id int)");
    }

    @Test
    void aConnectionIsInsideFromBorrowToClose() throws Exception {
        Connection connection = gated.getConnection();
        fleet.assertWorkIsInside(GATE);
        connection.close();
        fleet.assertDrains(GATE);
    }

    @Test
    void closingThroughAStatementLeavesTheGate() throws Exception {
        Connection connection = gated.getConnection();
        try (Statement statement = connection.createStatement()) {
            assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
            assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
            statement.getConnection().close();
        }
        fleet.assertDrains(GATE);
    }

    @Test
    void aConnectionThatCallsItselfClosedIsInsideUntilItsCloseReturns() throws Exception {
        var closing = new CompletableFuture<Void>();
        var rolledBack = new CompletableFuture<Void>();
        Connection slow = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("close")) {
                        closing.complete(null);
                        return rolledBack.join();
                    }
                    return closing.isDone();
                });
        Connection connection = GatedDataSource.wrap(agent, "slow", new SingleConnectionDataSource(slow, false))
                .getConnection();
        var closed = CompletableFuture.runAsync(() -> JdbcUtils.closeConnection(connection), Fleet.THREADS);
        closing.join();
        fleet.assertWorkIsInside("jdbc:slow");
        rolledBack.complete(null);
        closed.join();
        fleet.assertDrains("jdbc:slow");
    }

    @Test
    void aSmallPoolBesideALargeOneDoesNotSlowTheBacklog() throws Exception {
        HikariDataSource large = fleet.workspace.own(new HikariDataSource());
        large.setJdbcUrl(pool.getJdbcUrl());
        large.setMaximumPoolSize(4);
        var lazy = new LazyConnectionDataSourceProxy(large);
        lazy.setReadOnlyDataSource(pool);
        DataSource both = GatedDataSource.wrap(agent, "both", lazy);
        Fleet.Pause pause = fleet.pause("jdbc:both");
        var borrows = Stream.generate(() -> Fleet.inBackground(both::getConnection))
                .limit(3)
                .toList();
        Fleet.awaitWaiting(agent, 3);
        pause.release();
        assertThat(agent.gates()).extracting(GateFigures::waiting).containsOnly(0);
        for (var borrow : borrows) {
            borrow.join().close();
        }
    }

    @Test
    void aFailedBorrowLeavesTheGate() throws Exception {
        JdbcDataSource broken = new JdbcDataSource();
        broken.setUrl("jdbc:h2:mem:absent;IFEXISTS=TRUE");
        assertThatThrownBy(GatedDataSource.wrap(agent, "broken", broken)::getConnection)
                .isInstanceOf(SQLException.class);
        fleet.assertDrains("jdbc:broken");
    }

    @Test
    void readsAndWritesWaitAndThenRunOnce() throws Exception {
        Fleet.Pause pause = fleet.pause(GATE);
        var write = Fleet.inBackground(() -> database.update("insert into orders values (1)"));
        var read = Fleet.inBackground(() -> database.queryForObject("select 7", Integer.class));
        Fleet.awaitWaiting(agent, 2);
        assertThat(orders()).isEmpty();
        pause.release();
        write.join();
        assertThat(read.join()).isEqualTo(7);
        assertThat(orders()).containsExactly(1);
    }

    @Test
    void aNestedRequiresNewTransactionDrains() throws Exception {
        var transactions = new JdbcTransactionManager(gated);
        var requiresNew = new TransactionTemplate(transactions);
        requiresNew.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        var outer = transactions.getTransaction(null);
        database.update("insert into orders values (1)");
        var draining = fleet.beginPause(agent.gate(GATE));
        requiresNew.executeWithoutResult(inner -> database.update("insert into orders values (2)"));
        assertThat(draining).isNotDone();
        transactions.commit(outer);
        Fleet.Pause pause = draining.join();
        assertThat(orders()).containsExactly(1, 2);
        pause.release();
    }

    @Test
    void hikariIsEvictedAfterTheHoldAndBeforeWaitingWorkBorrows() throws Exception {
        Fleet.Pause pause = fleet.pause(GATE);
        List<Integer> stale;
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            stale = new JdbcTemplate(new SingleConnectionDataSource(first, true))
                    .queryForList("select session_id from information_schema.sessions", Integer.class);
        }
        var session = Fleet.inBackground(() -> database.queryForObject("select session_id()", Integer.class));
        Fleet.awaitWaiting(agent, 1);
        pause.release();
        assertThat(stale).hasSizeGreaterThanOrEqualTo(2).doesNotContain(session.join());
    }

    @Test
    void thePoolsBehindARouterAreEvicted() throws Exception {
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return "no such tenant";
            }
        };
        router.setTargetDataSources(Map.of("tenant", pool));
        router.afterPropertiesSet();
        GatedDataSource.wrap(agent, "router", router);
        List<Integer> stale =
                database.queryForList("select session_id from information_schema.sessions", Integer.class);
        fleet.assertDrains("jdbc:router");
        assertThat(database.queryForObject("select session_id()", Integer.class))
                .isNotIn(stale);
    }

    @Test
    void aRefusalIsATransientSqlFailure() throws Exception {
        agent.gate(GATE).waitingLimit(0);
        Fleet.Pause pause = fleet.pause(GATE);
        assertThatThrownBy(gated::getConnection)
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasCauseInstanceOf(GateClosedException.class);
        pause.release();
    }

    private List<Integer> orders() {
        return new JdbcTemplate(pool).queryForList("select id from orders order by id", Integer.class);
    }
}
