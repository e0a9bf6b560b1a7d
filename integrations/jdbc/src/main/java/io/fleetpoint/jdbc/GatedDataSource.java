package io.fleetpoint.jdbc;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.jdbc.support.ConnectionBuilders;
import io.fleetpoint.jdbc.support.ConnectionGate;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ConnectionBuilder;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.ShardingKeyBuilder;
import java.util.List;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A data source whose connections are inside a gate from borrow to close. Wrap the pool, not the driver beneath
 * it. The pool drops its connections before the gate reopens, since the database may have moved.
 */
public final class GatedDataSource implements DataSource {
    private final ConnectionGate gate;
    private final DataSource pool;

    private GatedDataSource(ConnectionGate gate, DataSource pool) {
        this.gate = gate;
        this.pool = pool;
    }

    /**
     * Puts the pool behind the gate {@code jdbc:NAME}. Call it once for each pool, and go on closing the pool itself.
     *
     * @return the pool as it is, if the agent is inert
     */
    public static DataSource wrap(Fleetpoint agent, String name, DataSource pool) {
        Gate gate = agent.gate("jdbc:" + name);
        if (gate.isInert()) {
            return pool;
        }
        return new GatedDataSource(new ConnectionGate(gate, () -> List.of(pool)), pool);
    }

    /**
     * Waits while the gate is paused.
     *
     * @throws java.sql.SQLTransientConnectionException if the gate refuses; its cause says why
     */
    @Override
    public Connection getConnection() throws SQLException {
        return borrow(pool::getConnection);
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return borrow(() -> pool.getConnection(user, password));
    }

    private Connection borrow(ConnectionGate.Call<SQLException> fromPool) throws SQLException {
        return (Connection) requireNonNull(gate.borrow(Connection.class, fromPool), "the pool gave no connection");
    }

    @Override
    public ConnectionBuilder createConnectionBuilder() throws SQLException {
        return (ConnectionBuilder)
                ConnectionBuilders.gated(gate, pool.createConnectionBuilder(), ConnectionBuilder.class);
    }

    @Override
    public ShardingKeyBuilder createShardingKeyBuilder() throws SQLException {
        return pool.createShardingKeyBuilder();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(this) ? type.cast(this) : pool.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || pool.isWrapperFor(type);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() throws SQLException {
        return pool.getLogWriter();
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter out) throws SQLException {
        pool.setLogWriter(out);
    }

    @Override
    public int getLoginTimeout() throws SQLException {
        return pool.getLoginTimeout();
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        pool.setLoginTimeout(seconds);
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        return pool.getParentLogger();
    }
}
