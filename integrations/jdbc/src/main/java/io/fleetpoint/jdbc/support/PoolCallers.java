package io.fleetpoint.jdbc.support;

import java.util.List;
import java.util.function.Predicate;
import javax.sql.DataSource;

/** Tells whether a pool is opening a connection for itself. It keeps those, so gating them would fail every drain. */
public final class PoolCallers {
    private static final List<String> PACKAGES = List.of(
            "com.zaxxer.hikari.",
            "org.apache.commons.dbcp",
            "org.apache.tomcat.dbcp.",
            "org.apache.tomcat.jdbc.",
            "com.mchange.v2.",
            "com.alibaba.druid.pool.",
            "io.agroal.pool.",
            "oracle.ucp.",
            "com.arjuna.ats.internal.jdbc.",
            "com.atomikos.jdbc.",
            "com.atomikos.datasource.",
            "bitronix.tm.resource.",
            "org.jboss.jca.adapters.",
            "org.vibur.dbcp.");
    private static final List<String> PLUMBING = List.of(
            "io.fleetpoint.jdbc.",
            "io.fleetpoint.weaver.",
            "io.fleetpoint.spring.",
            "org.springframework.aop.",
            "java.sql.");
    private static final int CALLERS_SEARCHED = 8;
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private PoolCallers() {}

    public static boolean knownPoolCalls(Object source) {
        return anyCaller(source, PoolCallers::isOfKnownPool);
    }

    /** For the ways to connect that mostly pools use: drivers, and XA and pooled connections. */
    public static boolean anyPoolCalls(Object source) {
        return anyCaller(
                source,
                caller -> isOfKnownPool(caller)
                        || DataSource.class.isAssignableFrom(caller)
                        || caller.getName().contains("ConnectionPool")
                        || caller.getName().contains(".pool."));
    }

    private static boolean isOfKnownPool(Class<?> caller) {
        return PACKAGES.stream().anyMatch(caller.getName()::startsWith);
    }

    private static boolean anyCaller(Object source, Predicate<Class<?>> test) {
        return STACK.walk(frames -> frames.<Class<?>>map(StackWalker.StackFrame::getDeclaringClass)
                .filter(caller -> PLUMBING.stream().noneMatch(caller.getName()::startsWith))
                .filter(caller -> !caller.isInstance(source))
                .limit(CALLERS_SEARCHED)
                .anyMatch(test));
    }
}
