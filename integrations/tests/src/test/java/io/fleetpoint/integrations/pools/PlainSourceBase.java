package io.fleetpoint.integrations.pools;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.h2.jdbc.JdbcConnection;

/** It connects through no driver, so that nothing but its own methods can be gated. */
public class PlainSourceBase {
    public Connection getConnection() throws SQLException {
        return connect();
    }

    public Connection getConnection(String user, String password) throws SQLException {
        return connect();
    }

    static Connection connect() throws SQLException {
        return new JdbcConnection(Database.h2Url(), new Properties(), "", "", false);
    }
}
