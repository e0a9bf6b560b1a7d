package io.fleetpoint.jdbc.support;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pools behind a data source. It reads the fields of wrappers and routers, because {@code unwrap} answers
 * for one route at most.
 */
public final class ConnectionPools {
    private static final int MAX_DEPTH = 16;
    private static final List<String> SIZE_GETTERS = List.of(
            "getMaximumPoolSize",
            "getMaxPoolSize",
            "getMaxTotal",
            "getMaxActive",
            "getPoolMaxSize",
            "getMaxConnections");

    private static final ClassValue<Boolean> LOOKS_LIKE_A_POOL = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getName().indexOf("Pool", type.getPackageName().length()) >= 0
                    || SIZE_GETTERS.stream()
                            .anyMatch(
                                    getter -> Reflection.method(type, getter, 0).isPresent());
        }
    };

    /** Whether each source that was visited is a pool or leads to one. */
    private final IdentityHashMap<Object, Boolean> visited = new IdentityHashMap<>();

    private final List<DataSource> found = new ArrayList<>();

    private ConnectionPools() {}

    public static List<DataSource> behind(Collection<? extends DataSource> sources) {
        ConnectionPools search = new ConnectionPools();
        sources.forEach(source -> search.visit(source, 0));
        return search.found;
    }

    /** The types of the pools that can be evicted. */
    public static String[] knownTypes() {
        return Arrays.stream(PoolKind.values())
                .flatMap(kind -> Arrays.stream(kind.classNames))
                .toArray(String[]::new);
    }

    /** Whether it is one of the pools that can be evicted. */
    public static boolean isKnown(Object source) {
        return PoolKind.of(source) != null;
    }

    public static boolean looksLikeOne(Object source) {
        return isKnown(source) || LOOKS_LIKE_A_POOL.get(source.getClass());
    }

    /** The name that was given to this HikariCP pool, if it is one. */
    public static Optional<String> hikariName(DataSource source) {
        return PoolKind.of(source) == PoolKind.HIKARI
                ? Optional.ofNullable((String) Reflection.call(source, "getPoolName"))
                : Optional.empty();
    }

    /** Empty if the pool does not say, or has no limit. */
    static OptionalInt maximumSize(DataSource pool) {
        PoolKind kind = PoolKind.of(pool);
        if (kind == PoolKind.AGROAL) {
            return sizeAt(pool, "getConfiguration", "connectionPoolConfiguration", "maxSize");
        }
        if (kind == PoolKind.C3P0) {
            return sizeAt(pool, "getConnectionPoolDataSource", "getMaxPoolSize");
        }
        return SIZE_GETTERS.stream()
                .flatMapToInt(getter -> sizeAt(pool, getter).stream())
                .findFirst();
    }

    private static OptionalInt sizeAt(Object pool, String... getters) {
        Object value = pool;
        for (String getter : getters) {
            if (value == null || Reflection.method(value.getClass(), getter, 0).isEmpty()) {
                return OptionalInt.empty();
            }
            try {
                value = Reflection.call(value, getter);
            } catch (IllegalStateException notStarted) {
                return OptionalInt.empty();
            }
        }
        return value instanceof Integer size && size > 0 && size < Integer.MAX_VALUE
                ? OptionalInt.of(size)
                : OptionalInt.empty();
    }

    private boolean visit(DataSource source, int depth) {
        Boolean earlier = visited.putIfAbsent(source, false);
        if (earlier != null) {
            return earlier;
        }
        boolean leadsToAPool = depth < MAX_DEPTH && search(source, depth + 1);
        visited.put(source, leadsToAPool);
        return leadsToAPool;
    }

    private boolean search(DataSource source, int depth) {
        if (Reflection.isA(source, "org.springframework.aop.framework.Advised")) {
            return targetOfAdvised(source) instanceof DataSource target && visit(target, depth);
        }
        if (isKnown(source)) {
            return found.add(source);
        }
        Object holder = Proxy.isProxyClass(source.getClass()) ? Proxy.getInvocationHandler(source) : source;
        return visitAll(heldBy(holder), depth)
                || visitAll(unwrapped(source), depth)
                || (looksLikeOne(source) && found.add(source));
    }

    private boolean visitAll(List<?> values, int depth) {
        boolean any = false;
        for (Object value : values) {
            any |= value instanceof DataSource inner && visit(inner, depth);
        }
        return any;
    }

    private static @Nullable Object targetOfAdvised(Object proxy) {
        try {
            Object targets = Reflection.call(proxy, "getTargetSource");
            return targets == null ? null : Reflection.call(targets, "getTarget");
        } catch (IllegalStateException outOfItsScope) {
            return null;
        }
    }

    private static List<@Nullable Object> heldBy(Object holder) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Class<?> type = holder.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : fieldsOf(type)) {
                Object value = Modifier.isStatic(field.getModifiers()) ? null : Reflection.read(field, holder);
                if (value instanceof Map<?, ?> map) {
                    values.addAll(map.values());
                } else if (value instanceof Collection<?> collection) {
                    values.addAll(collection);
                } else if (value instanceof Object[] array) {
                    values.addAll(Arrays.asList(array));
                } else {
                    values.add(value instanceof AtomicReference<?> reference ? reference.get() : value);
                }
            }
        }
        return values;
    }

    private static Field[] fieldsOf(Class<?> type) {
        try {
            return type.getDeclaredFields();
        } catch (LinkageError namesAnAbsentClass) {
            return new Field[0];
        }
    }

    private static List<Object> unwrapped(DataSource source) {
        List<Object> pools = new ArrayList<>();
        for (String name : knownTypes()) {
            Class<?> type = Reflection.load(name, source.getClass().getClassLoader());
            type = type != null ? type : Reflection.load(name, ConnectionPools.class.getClassLoader());
            try {
                if (type != null && source.isWrapperFor(type)) {
                    pools.add(source.unwrap(type));
                }
            } catch (SQLException | RuntimeException wrapsNothingNow) {
                // A router has no route for this thread, and many sources do not support the question.
            }
        }
        return pools;
    }
}
