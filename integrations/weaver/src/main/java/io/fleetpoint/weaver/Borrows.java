package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.jdbc.support.Builders;
import io.fleetpoint.jdbc.support.ConnectionGate;
import io.fleetpoint.jdbc.support.DeadConnections;
import io.fleetpoint.jdbc.support.Lease;
import io.fleetpoint.jdbc.support.PoolCallers;
import io.fleetpoint.jdbc.support.Pools;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.CommonDataSource;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Decides which woven calls are borrows. A pool opens its physical connections through a data source or a driver too,
 * and keeps them: gating those would fail every drain.
 */
final class Borrows {
    private static final ThreadLocal<@Nullable Borrow> UNDER_WAY = new ThreadLocal<>();

    /** Such a connection needs no wrapper, so the application can cast it to its class. */
    private static final ClassValue<Boolean> HAS_WOVEN_CLOSE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                Class<?> declaring = type.getMethod("close").getDeclaringClass();
                return Connection.class.isAssignableFrom(declaring) && JdbcSites.mayHaveWovenClose(declaring.getName());
            } catch (NoSuchMethodException | LinkageError unknown) {
                return false;
            }
        }
    };

    /** A woven call that is under way. It has no pass if it is a pool's own. */
    record Borrow(
            Object source, @Nullable Pass pass, @Nullable Borrow outer) {}

    private record Identity(Object connection) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Identity that && that.connection == connection;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(connection);
        }
    }

    private final SeenPools pools = new SeenPools();

    private final Map<Identity, Lease> unwrapped = new ConcurrentHashMap<>();
    private final ConnectionGate gate;
    private final Coverage coverage;
    private volatile boolean reached;

    Borrows(Gate gate, Coverage coverage) {
        this.coverage = coverage;
        this.gate = new ConnectionGate(gate, pools::all);
    }

    @Nullable
    Borrow enter(Object source, String method) throws SQLException {
        boolean connects =
                source instanceof CommonDataSource || source instanceof Driver || Builders.isBuilder(source.getClass());
        if (!connects || DeadConnections.isCurrentThread()) {
            return null;
        }
        Borrow outer = UNDER_WAY.get();
        if (outer != null && outer.source() == source) {
            return null;
        }
        boolean poolsOwn = isPoolsOwn(source, method, outer);
        if (!poolsOwn) {
            if (method.equals("connect")) {
                // Applications keep such connections for good, as for a lock or LISTEN, and no drain would end.
                gate.gate().warn("connections from DriverManager or a driver pass no gate");
                return null;
            }
            note(source);
        }
        Borrow borrow = new Borrow(source, poolsOwn ? null : gate.enter(), outer);
        UNDER_WAY.set(borrow);
        return borrow;
    }

    private static boolean isPoolsOwn(Object source, String method, @Nullable Borrow outer) {
        if (Pools.isKnown(source)) {
            return false;
        }
        if (!(source instanceof DataSource && method.equals("getConnection"))) {
            return outer != null || PoolCallers.anyPoolCalls(source);
        }
        if (outer != null) {
            return outer.pass() == null
                    || Pools.isKnown(outer.source())
                    || (Pools.looksLikeOne(outer.source()) && !Pools.looksLikeOne(source));
        }
        return PoolCallers.knownPoolCalls(source);
    }

    @Nullable
    Object leave(Borrow borrow, @Nullable Object connection, String declaredType) {
        UNDER_WAY.set(borrow.outer());
        Pass pass = borrow.pass();
        if (pass == null) {
            return connection;
        }
        Object lent = null;
        try {
            lent = connection == null ? null : lend(pass, connection, declaredType);
            return lent;
        } finally {
            if (lent == null) {
                pass.close();
            }
        }
    }

    private Object lend(Pass pass, Object connection, String declaredType) {
        if (!HAS_WOVEN_CLOSE.get(connection.getClass())) {
            return gate.lend(pass, connection, declaredType);
        }
        Identity key = new Identity(connection);
        Lease inner = unwrapped.put(key, gate.lease(pass, connection, ended -> unwrapped.remove(key, ended)));
        if (inner != null) {
            inner.end(); // One data source has handed on another's connection.
        }
        return connection;
    }

    /** The lease is taken before the close, after which a pool may lend the same object again. */
    @Nullable
    AutoCloseable closing(Object connection) {
        Lease lease = unwrapped.remove(new Identity(connection));
        if (lease == null) {
            return null;
        }
        lease.closing();
        return lease::end;
    }

    void enterAsync(String method) {
        coverage.failed(gate.gate(), method, "its connections cannot be gated");
    }

    private void note(Object source) {
        if (!reached) {
            reached = true;
            coverage.reached(gate.gate());
        }
        if (source instanceof DataSource pool && Pools.looksLikeOne(pool) && pools.lends(pool)) {
            gate.poolsChanged();
        }
    }

    void built(Object source) {
        if (source instanceof DataSource pool) {
            pools.built(pool);
        }
    }
}
