package io.fleetpoint.integrations.webapp;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** A data source that declares a connection type of its own, as Druid's does; and a program that keeps one borrowed. */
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
        try (Narrow unusedConnection = new NarrowSource().getConnection()) {
            System.out.println("borrowed");
            LateLoader.awaitGo();
        }
        Thread.sleep(Long.MAX_VALUE);
    }
}
