package io.fleetpoint.jdbc;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.jdbc.internal.Connections;
import io.fleetpoint.jdbc.internal.Hikari;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A data source whose connections are inside a gate from borrow to close. Wrap the pool, not the driver beneath
 * it. A HikariCP pool drops its connections before the gate reopens, since the database may have moved.
 */
public final class GatedDataSource implements DataSource {
    private final Gate gate;
    private final DataSource pool;

    private GatedDataSource(Gate gate, DataSource pool) {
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
        gate.onResume(outcome -> Hikari.evict(pool));
        return new GatedDataSource(gate, pool);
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

    private Connection borrow(Pass.Region<Connection, SQLException> fromPool) throws SQLException {
        Pass pass = Connections.enter(gate);
        try {
            return Connections.closing(pass, fromPool.run());
        } catch (Throwable failure) {
            pass.close();
            throw failure;
        }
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
