package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.jdbc.internal.Connections;
import io.fleetpoint.jdbc.internal.Hikari;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Decides which calls of {@code getConnection} are borrows. A pool opens its physical connections through a data
 * source too, and keeps them: gating those would fail every drain.
 */
final class Borrows {
    private static final List<String> POOL_PACKAGES = List.of(
            "com.zaxxer.hikari.",
            "org.apache.commons.dbcp",
            "org.apache.tomcat.dbcp.",
            "org.apache.tomcat.jdbc.",
            "com.mchange.v2.",
            "com.alibaba.druid.",
            "io.agroal.",
            "oracle.ucp.");
    private static final int CALLERS_SEARCHED = 8;
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private final Gate gate;
    private final Coverage coverage;

    /** Weak, so that an undeployed application can go. */
    private final List<WeakReference<DataSource>> hikariPools = new CopyOnWriteArrayList<>();

    Borrows(Gate gate, Coverage coverage) {
        this.coverage = coverage;
        this.gate = gate.onResume(outcome -> evict());
    }

    /** Null if a pool is calling. */
    @Nullable
    Pass enter(Object source) throws SQLException {
        if (!isKnownHikari(source)) {
            if (isHikari(source.getClass())) {
                remember((DataSource) source);
            } else if (STACK.walk(Borrows::calledByPool)) {
                return null;
            }
        }
        return Connections.enter(gate);
    }

    /** Called by the source's own {@code getConnection}, it is part of a borrow that has been judged already. */
    void enterNarrow(Object source) {
        boolean nested = STACK.walk(frames -> callers(frames)
                .limit(1)
                .anyMatch(caller -> caller.getMethodName().equals("getConnection")
                        && caller.getDeclaringClass().isInstance(source)));
        if (!nested) {
            coverage.failed(gate, source.getClass().getName() + "#getConnection", "it was not called as a DataSource");
        }
    }

    private static boolean calledByPool(Stream<StackWalker.StackFrame> frames) {
        return callers(frames)
                .limit(CALLERS_SEARCHED)
                .anyMatch(caller -> POOL_PACKAGES.stream().anyMatch(caller.getClassName()::startsWith));
    }

    private static Stream<StackWalker.StackFrame> callers(Stream<StackWalker.StackFrame> frames) {
        return frames.dropWhile(frame ->
                        frame.getDeclaringClass() == Borrows.class || frame.getDeclaringClass() == WovenGates.class)
                .skip(1); // The woven method.
    }

    private static boolean isHikari(@Nullable Class<?> type) {
        return type != null && (type.getName().equals(Hikari.DATA_SOURCE) || isHikari(type.getSuperclass()));
    }

    private boolean isKnownHikari(Object source) {
        for (WeakReference<DataSource> known : hikariPools) {
            if (known.get() == source) {
                return true;
            }
        }
        return false;
    }

    private synchronized void remember(DataSource pool) {
        hikariPools.removeIf(known -> known.refersTo(null));
        if (!isKnownHikari(pool)) {
            hikariPools.add(new WeakReference<>(pool));
        }
    }

    private void evict() throws SQLException, ReflectiveOperationException {
        for (WeakReference<DataSource> known : hikariPools) {
            DataSource pool = known.get();
            if (pool != null) {
                Hikari.evict(pool);
            }
        }
    }
}
