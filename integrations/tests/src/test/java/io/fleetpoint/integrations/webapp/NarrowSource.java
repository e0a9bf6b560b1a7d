package io.fleetpoint.integrations.webapp;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** A data source that declares a connection type of its own, as Druid's does; and a program that keeps one borrowed, and later borrows by that type. */
public final class NarrowSource extends AbstractDataSource {
    public interface Narrow extends Connection {}

    @Override
    public Narrow getConnection() {
        return (Narrow) Proxy.newProxyInstance(
                Narrow.class.getClassLoader(), new Class<?>[] {Narrow.class}, (proxy, method, arguments) -> null);
    }

    @Override
    public Narrow getConnection(String user, String password) {
        return getConnection();
    }

    public static void main(String[] unused) throws InterruptedException, SQLException {
        DataSource source = new NarrowSource();
        try (Connection unusedConnection = source.getConnection()) {
            System.out.println("borrowed");
            LateLoader.awaitGo();
            new NarrowSource().getConnection().close();
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
