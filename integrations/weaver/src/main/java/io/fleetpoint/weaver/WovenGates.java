package io.fleetpoint.weaver;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.internal.ServletGate;
import io.fleetpoint.jdbc.internal.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The agent's side of the bridge. */
final class WovenGates extends Bridge {
    /** Every filter and servlet is woven, and only the outermost is gated. */
    private static final ThreadLocal<Boolean> IN_REQUEST = ThreadLocal.withInitial(() -> false);

    private final Fleetpoint agent;
    private final @Nullable ServletGate http;
    private final @Nullable Borrows jdbc;

    private WovenGates(Plan plan, Fleetpoint agent, Coverage coverage) {
        this.agent = agent;
        http = plan.gates().containsKey(Plan.HTTP)
                ? new ServletGate(agent.gate(Plan.HTTP), plan.waitingLimit(Plan.HTTP), plan.probes())
                : null;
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
    public @Nullable Object enterBorrow(Object dataSource) throws SQLException {
        return jdbc == null ? null : jdbc.enter(dataSource);
    }

    @Override
    public void enterNarrowBorrow(Object dataSource) {
        if (jdbc != null) {
            jdbc.enterNarrow(dataSource);
        }
    }

    @Override
    public @Nullable Object leaveBorrow(Object entered, @Nullable Object connection) {
        Pass pass = (Pass) entered;
        Connection gated = null;
        try {
            gated = connection == null ? null : Connections.closing(pass, (Connection) connection);
            return gated;
        } finally {
            if (gated == null) {
                pass.close();
            }
        }
    }
}
