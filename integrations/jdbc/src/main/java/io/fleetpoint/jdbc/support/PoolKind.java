package io.fleetpoint.jdbc.support;

import static io.fleetpoint.jdbc.support.Reflection.call;
import static io.fleetpoint.jdbc.support.Reflection.field;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The pools that can be told to replace their connections. None is started by that, and none loses one in use. */
enum PoolKind {
    HIKARI("com.zaxxer.hikari.HikariDataSource") {
        @Override
        void evict(Object pool) {
            callIfStarted(call(pool, "getHikariPoolMXBean"), "softEvictConnections");
        }
    },
    TOMCAT("org.apache.tomcat.jdbc.pool.DataSourceProxy") {
        @Override
        void evict(Object pool) {
            callIfStarted(field(pool, "pool"), "purge");
        }
    },
    DBCP(
            "org.apache.commons.dbcp2.BasicDataSource",
            "org.apache.tomcat.dbcp.dbcp2.BasicDataSource",
            "org.apache.commons.dbcp.BasicDataSource") {
        @Override
        void evict(Object pool) {
            callIfStarted(field(pool, "connectionPool"), "clear");
        }
    },
    C3P0("com.mchange.v2.c3p0.PooledDataSource") {
        @Override
        void evict(Object pool) {
            callIfStarted(field(pool, "poolManager"), "softResetAllAuths");
        }
    },
    DRUID("com.alibaba.druid.pool.DruidDataSource") {
        @Override
        void evict(Object pool) {
            Object minIdle = requireNonNull(call(pool, "getMinIdle"));
            call(pool, "setMinIdle", 0);
            try {
                call(pool, "shrink", false, false);
            } finally {
                call(pool, "setMinIdle", minIdle);
            }
        }
    },
    AGROAL("io.agroal.pool.DataSource") {
        @Override
        void evict(Object pool) throws Exception {
            Class<?> modes = Class.forName(
                    "io.agroal.api.AgroalDataSource$FlushMode",
                    true,
                    pool.getClass().getClassLoader());
            Object inner = field(pool, "connectionPool");
            Object thread = inner == null ? null : field(inner, "housekeepingExecutor");
            if (thread instanceof ExecutorService closed && closed.isShutdown()) {
                return;
            }
            call(pool, "flush", modes.getField("GRACEFUL").get(null));
            // That only queues a task for the pool's one thread, and a borrower could get ahead of it.
            if (thread instanceof ExecutorService housekeeping) {
                housekeeping.submit(() -> true).get(5, TimeUnit.SECONDS);
            }
        }
    },
    UCP("oracle.ucp.jdbc.PoolDataSourceImpl") {
        @Override
        void evict(Object pool) throws ClassNotFoundException {
            Class<?> managers = Class.forName(
                    "oracle.ucp.admin.UniversalConnectionPoolManagerImpl",
                    true,
                    pool.getClass().getClassLoader());
            Object manager = requireNonNull(Reflection.callStatic(managers, "getUniversalConnectionPoolManager"));
            if (call(pool, "getConnectionPoolName") instanceof String name
                    && call(manager, "getConnectionPoolNames") instanceof String[] started
                    && Arrays.asList(started).contains(name)) {
                boolean idle = Integer.valueOf(0).equals(call(pool, "getBorrowedConnectionsCount"));
                call(manager, idle ? "purgeConnectionPool" : "refreshConnectionPool", name);
            }
        }
    };

    private static final PoolKind[] ALL = values();

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    final String[] classNames;

    PoolKind(String... classNames) {
        this.classNames = classNames;
    }

    abstract void evict(Object pool) throws Exception;

    static @Nullable PoolKind of(Object source) {
        for (PoolKind kind : ALL) {
            if (Reflection.isA(source, kind.classNames)) {
                return kind;
            }
        }
        return null;
    }

    private static void callIfStarted(@Nullable Object started, String method) {
        if (started != null) {
            call(started, method);
        }
    }
}
