package io.fleetpoint.integrations.pools;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ConnectionBuilder;
import java.sql.SQLException;
import java.sql.ShardingKey;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** A data source with no pool. It inherits {@code getConnection} from a class that is no data source. */
public class PlainSource extends PlainSourceBase implements DataSource {
    @Override
    public ConnectionBuilder createConnectionBuilder() {
        return new ConnectionBuilder() {
            @Override
            public ConnectionBuilder user(String user) {
                return this;
            }

            @Override
            public ConnectionBuilder password(String password) {
                return this;
            }

            @Override
            public ConnectionBuilder shardingKey(ShardingKey key) {
                return this;
            }

            @Override
            public ConnectionBuilder superShardingKey(ShardingKey key) {
                return this;
            }

            @Override
            public Connection build() throws SQLException {
                return connect();
            }
        };
    }

    @Override
    public PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter out) {}

    @Override
    public void setLoginTimeout(int seconds) {}

    @Override
    public int getLoginTimeout() {
        return 0;
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return type.cast(this);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }
}
