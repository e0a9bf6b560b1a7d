package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.jdbc.support.BorrowedConnection;
import io.fleetpoint.jdbc.support.ConnectionBuilders;
import io.fleetpoint.jdbc.support.ConnectionGate;
import io.fleetpoint.jdbc.support.ConnectionPools;
import io.fleetpoint.jdbc.support.DeadConnectionEvictor;
import io.fleetpoint.jdbc.support.PoolCallers;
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
final class BorrowGating {
    private static final ThreadLocal<@Nullable Borrow> UNDER_WAY = new ThreadLocal<>();

    /** Such a connection needs no wrapper, so the application can cast it to its class. */
    private static final ClassValue<Boolean> HAS_WOVEN_CLOSE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                Class<?> declaring = type.getMethod("close").getDeclaringClass();
                return Connection.class.isAssignableFrom(declaring) && JdbcRules.mayHaveWovenClose(declaring.getName());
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

    private final Map<Identity, BorrowedConnection> unwrapped = new ConcurrentHashMap<>();
    private final ConnectionGate gate;
    private final GateCoverage coverage;
    private volatile boolean reached;

    BorrowGating(Gate gate, GateCoverage coverage) {
        this.coverage = coverage;
        this.gate = new ConnectionGate(gate, pools::all);
    }

    @Nullable
    Borrow enter(Object source, String method) throws SQLException {
        boolean connects = source instanceof CommonDataSource
                || source instanceof Driver
                || ConnectionBuilders.isBuilder(source.getClass());
        if (!connects || DeadConnectionEvictor.isCurrentThread()) {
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
        if (ConnectionPools.isKnown(source)) {
            return false;
        }
        if (!(source instanceof DataSource && method.equals("getConnection"))) {
            return outer != null || PoolCallers.anyPoolCalls(source);
        }
        if (outer != null) {
            return outer.pass() == null
                    || ConnectionPools.isKnown(outer.source())
                    || (ConnectionPools.looksLikeOne(outer.source()) && !ConnectionPools.looksLikeOne(source));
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
        Object handedOut = null;
        try {
            handedOut = connection == null ? null : handOut(pass, connection, declaredType);
            return handedOut;
        } finally {
            if (handedOut == null) {
                pass.close();
            }
        }
    }

    private Object handOut(Pass pass, Object connection, String declaredType) {
        if (!HAS_WOVEN_CLOSE.get(connection.getClass())) {
            return gate.handOut(pass, connection, declaredType);
        }
        Identity key = new Identity(connection);
        BorrowedConnection inner =
                unwrapped.put(key, gate.track(pass, connection, ended -> unwrapped.remove(key, ended)));
        if (inner != null) {
            inner.end(); // One data source has handed on another's connection.
        }
        return connection;
    }

    /** The connection is looked up before it closes, since afterwards a pool may hand out the same object again. */
    @Nullable
    AutoCloseable closing(Object connection) {
        BorrowedConnection borrowed = unwrapped.remove(new Identity(connection));
        if (borrowed == null) {
            return null;
        }
        borrowed.closing();
        return borrowed::end;
    }

    void enterAsync(String method) {
        coverage.failed(gate.gate(), method, "its connections cannot be gated");
    }

    private void note(Object source) {
        if (!reached) {
            reached = true;
            coverage.reached(gate.gate());
        }
        if (source instanceof DataSource pool && ConnectionPools.looksLikeOne(pool) && pools.lends(pool)) {
            gate.poolsChanged();
        }
    }

    void built(Object source) {
        if (source instanceof DataSource pool) {
            pools.built(pool);
        }
    }
}
