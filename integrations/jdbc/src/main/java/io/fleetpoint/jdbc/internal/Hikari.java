package io.fleetpoint.jdbc.internal;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** HikariCP by reflection, since it may be absent or in a class loader that this class cannot see. */
public final class Hikari {
    public static final String DATA_SOURCE = "com.zaxxer.hikari.HikariDataSource";

    private static final String ROUTER = "org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource";

    private Hikari() {}

    /** Retires every connection, if this is or wraps a HikariCP pool that has started. */
    public static void evict(DataSource source) throws SQLException, ReflectiveOperationException {
        Class<?> router = load(ROUTER, source.getClass().getClassLoader());
        if (router != null && router.isInstance(source)) {
            evictRoutes(router, source);
            return;
        }
        Class<?> type = typeSeenBy(source);
        if (type == null || !source.isWrapperFor(type)) {
            return;
        }
        Method getPool = type.getMethod("getHikariPoolMXBean");
        Object pool = getPool.invoke(source.unwrap(type));
        if (pool != null) {
            getPool.getReturnType().getMethod("softEvictConnections").invoke(pool);
        }
    }

    /** Asked what it wraps, Spring's router answers for the calling thread's route, or fails for want of one. */
    private static void evictRoutes(Class<?> router, DataSource source)
            throws SQLException, ReflectiveOperationException {
        for (Object route :
                ((Map<?, ?>) router.getMethod("getResolvedDataSources").invoke(source)).values()) {
            evict((DataSource) route);
        }
        if (router.getMethod("getResolvedDefaultDataSource").invoke(source) instanceof DataSource fallback) {
            evict(fallback);
        }
    }

    /** The name that was given to this HikariCP pool, if it is one. */
    public static Optional<String> poolName(DataSource source) {
        Class<?> type = typeSeenBy(source);
        if (type == null || !type.isInstance(source)) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable((String) type.getMethod("getPoolName").invoke(source));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot read the name of the HikariCP pool " + source, e);
        }
    }

    private static @Nullable Class<?> typeSeenBy(DataSource source) {
        Class<?> type = load(DATA_SOURCE, source.getClass().getClassLoader());
        return type != null ? type : load(DATA_SOURCE, Hikari.class.getClassLoader());
    }

    private static @Nullable Class<?> load(String name, @Nullable ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
