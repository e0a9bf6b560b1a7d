package io.fleetpoint.weaver;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.calls.support.ServletGate;
import io.fleetpoint.calls.support.pool.ContainerThreads;
import io.fleetpoint.jdbc.support.HealthCheckRun;
import io.fleetpoint.jdbc.support.TransactionManagers;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The agent's side of the bridge. */
final class WovenGates extends Bridge {
    /** Every filter and servlet is woven, and only the outermost is gated. */
    private static final ThreadLocal<Boolean> IN_REQUEST = ThreadLocal.withInitial(() -> false);

    private final Fleetpoint agent;
    private final @Nullable ServletGate http;
    private final ContainerThreads threads;
    private final @Nullable BorrowGating jdbc;
    private final HealthIndicators indicators = new HealthIndicators();

    private WovenGates(WeaverSettings settings, Fleetpoint agent, GateCoverage coverage) {
        this.agent = agent;
        Gate requests = settings.gates().containsKey(WeaverSettings.HTTP) ? agent.gate(WeaverSettings.HTTP) : null;
        http = requests == null ? null : new ServletGate(requests, settings.ungatedPaths());
        threads = new ContainerThreads(agent, requests, settings.waitingLimit());
        jdbc = settings.gates().containsKey(WeaverSettings.JDBC)
                ? new BorrowGating(agent.gate(WeaverSettings.JDBC), coverage)
                : null;
    }

    static void install(WeaverSettings settings, Fleetpoint agent, GateCoverage coverage) {
        Bridge.installed = new WovenGates(settings, agent, coverage);
    }

    @Override
    public AutoCloseable enterMethod(String gate) {
        return agent.gate(gate).enter();
    }

    @Override
    public @Nullable Object enterRequest(Object request, Object response) {
        threads.noteServingThread(request);
        if (http == null || IN_REQUEST.get()) {
            return null;
        }
        ReflectedDispatch dispatch = ReflectedDispatch.of(request, response);
        if (dispatch == null || !http.covers(dispatch)) {
            return null;
        }
        ServletGate.GatedDispatch gated = http.enter(dispatch);
        if (gated == null) {
            return false;
        }
        IN_REQUEST.set(true);
        return gated;
    }

    @Override
    public Runnable carryRequest(Runnable task) {
        return PassExecutor.carry(task, List.of(agent.gate(WeaverSettings.HTTP)));
    }

    @Override
    public @Nullable Throwable leaveRequest(Object entered, @Nullable Throwable failure) {
        if (!(entered instanceof ServletGate.GatedDispatch gated)) {
            return failure;
        }
        IN_REQUEST.set(false);
        try {
            return failure != null && gated.answerIfRefused(failure) ? null : failure;
        } finally {
            gated.leave();
        }
    }

    @Override
    public @Nullable Object enterBorrow(Object source, String method) throws SQLException {
        return jdbc == null ? null : jdbc.enter(source, method);
    }

    @Override
    public @Nullable Object leaveBorrow(Object entered, @Nullable Object connection, String declaredType) {
        return jdbc == null ? connection : jdbc.leave((BorrowGating.Borrow) entered, connection, declaredType);
    }

    @Override
    public void enterAsyncBorrow(String method) {
        if (jdbc != null) {
            jdbc.enterAsync(method);
        }
    }

    @Override
    public @Nullable AutoCloseable enterClose(Object connection) {
        return jdbc == null ? null : jdbc.closing(connection);
    }

    @Override
    public void sawPool(Object pool) {
        if (jdbc != null) {
            jdbc.built(pool);
        }
    }

    @Override
    public void sawTransactionManager(Object manager) {
        TransactionManagers.add(manager);
    }

    @Override
    public Object enterHealth() {
        return HealthCheckRun.begin();
    }

    @Override
    public @Nullable Object leaveHealth(Object entered, Object indicator, @Nullable Object health)
            throws ReflectiveOperationException {
        return indicators.leave((HealthCheckRun) entered, indicator, health);
    }
}
