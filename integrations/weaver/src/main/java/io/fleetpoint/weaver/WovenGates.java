package io.fleetpoint.weaver;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.calls.support.ServletGate;
import io.fleetpoint.calls.support.pool.ContainerThreads;
import io.fleetpoint.jdbc.support.HealthCheck;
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
    private final @Nullable Borrows jdbc;
    private final HealthIndicators indicators = new HealthIndicators();

    private WovenGates(Plan plan, Fleetpoint agent, Coverage coverage) {
        this.agent = agent;
        Gate requests = plan.gates().containsKey(Plan.HTTP) ? agent.gate(Plan.HTTP) : null;
        http = requests == null ? null : new ServletGate(requests, plan.probes());
        threads = new ContainerThreads(agent, requests, plan.waitingLimit());
        jdbc = plan.gates().containsKey(Plan.JDBC) ? new Borrows(agent.gate(Plan.JDBC), coverage) : null;
    }

    static void install(Plan plan, Fleetpoint agent, Coverage coverage) {
        Bridge.installed = new WovenGates(plan, agent, coverage);
    }

    @Override
    public AutoCloseable enterMethod(String gate) {
        return agent.gate(gate).enter();
    }

    @Override
    public @Nullable Object enterRequest(Object request, Object response) {
        threads.serving(request);
        if (http == null || IN_REQUEST.get()) {
            return null;
        }
        ReflectedDispatch dispatch = ReflectedDispatch.of(request, response);
        if (dispatch == null || !http.covers(dispatch)) {
            return null;
        }
        ServletGate.Visit visit = http.enter(dispatch);
        if (visit == null) {
            return false;
        }
        IN_REQUEST.set(true);
        return visit;
    }

    @Override
    public Runnable carryRequest(Runnable task) {
        return PassExecutor.carry(task, List.of(agent.gate(Plan.HTTP)));
    }

    @Override
    public @Nullable Throwable leaveRequest(Object entered, @Nullable Throwable failure) {
        if (!(entered instanceof ServletGate.Visit visit)) {
            return failure;
        }
        IN_REQUEST.set(false);
        try {
            return failure != null && visit.answered(failure) ? null : failure;
        } finally {
            visit.leave();
        }
    }

    @Override
    public @Nullable Object enterBorrow(Object source, String method) throws SQLException {
        return jdbc == null ? null : jdbc.enter(source, method);
    }

    @Override
    public @Nullable Object leaveBorrow(Object entered, @Nullable Object connection, String declaredType) {
        return jdbc == null ? connection : jdbc.leave((Borrows.Borrow) entered, connection, declaredType);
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
        return HealthCheck.begin();
    }

    @Override
    public @Nullable Object leaveHealth(Object entered, Object indicator, @Nullable Object health)
            throws ReflectiveOperationException {
        return indicators.leave((HealthCheck) entered, indicator, health);
    }
}
