package io.fleetpoint.integrations.pools;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;

/** A driver for the host {@code db.test}, with an in-memory database for each address that the name may have. */
public final class Database implements Driver {
    static final String URL = "jdbc:moving:db.test";

    private static final Queue<String> failedThreads = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger stops = new AtomicInteger();
    private static volatile boolean away;

    /** Every open connection dies, which it shows only when it is next used. */
    static void stop() {
        failedThreads.clear();
        away = true;
        stops.incrementAndGet();
    }

    static void start() {
        away = false;
    }

    /** Since the stop, by the worker's threads or that HikariCP pool's. Other pools are not paused, and may refill. */
    static long failedConnects(String pool) {
        return failedThreads.stream()
                .filter(thread -> thread.matches("(pool|" + pool + ")\\b.*"))
                .count();
    }

    static Connection open() throws SQLException {
        int stopsBefore = stops.get();
        if (away) {
            failedThreads.add(Thread.currentThread().getName());
            throw new SQLException("connection refused", "08001");
        }
        Connection real = new org.h2.Driver().connect(h2Url(), new Properties());
        return (Connection) Proxy.newProxyInstance(
                Database.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    boolean dead = stops.get() != stopsBefore;
                    String name = method.getName();
                    if (name.equals("equals")) {
                        return proxy == arguments[0];
                    } else if (name.equals("abort")) {
                        real.close();
                        return null;
                    } else if (dead && name.equals("isValid")) {
                        return false;
                    } else if (dead && name.endsWith("Statement")) {
                        throw new SQLException("connection reset", "08006");
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    static String h2Url() throws SQLException {
        try {
            return "jdbc:h2:mem:" + InetAddress.getAllByName("db.test")[0].getHostAddress()
                    + ";DB_CLOSE_DELAY=-1;INIT=create table if not exists orders (id int)";
        } catch (UnknownHostException e) {
            throw new SQLException(e);
        }
    }

    @Override
    public Connection connect(String url, Properties info) throws SQLException {
        return acceptsURL(url) ? open() : null;
    }

    @Override
    public boolean acceptsURL(String url) {
        return URL.equals(url);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return 1;
    }

    @Override
    public int getMinorVersion() {
        return 0;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }
}
