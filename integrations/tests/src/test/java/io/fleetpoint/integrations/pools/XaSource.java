package io.fleetpoint.integrations.pools;

import java.sql.SQLException;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.PooledConnection;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;

/** A data source of all three kinds, as many drivers have. */
public class XaSource extends PlainSource implements XADataSource, ConnectionPoolDataSource {
    private final JdbcDataSource driver;

    XaSource(JdbcDataSource driver) {
        this.driver = driver;
    }

    @Override
    public XAConnection getXAConnection() throws SQLException {
        return driver.getXAConnection();
    }

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
        return driver.getXAConnection(user, password);
    }

    @Override
    public PooledConnection getPooledConnection() throws SQLException {
        return driver.getPooledConnection();
    }

    @Override
    public PooledConnection getPooledConnection(String user, String password) throws SQLException {
        return driver.getPooledConnection(user, password);
    }
}
