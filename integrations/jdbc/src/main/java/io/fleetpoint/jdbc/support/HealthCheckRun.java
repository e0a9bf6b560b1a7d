package io.fleetpoint.jdbc.support;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import org.jspecify.annotations.Nullable;

/**
 * One run of a Spring Boot health indicator, of any version. It must not wait at a paused gate. Nor may it bypass the
 * gate, since a pool whose database is away blocks and then backs off. So a borrow at a paused gate throws {@link
 * Skipped}, and the last known status is reported instead.
 */
public final class HealthCheckRun {
    private static final ThreadLocal<@Nullable HealthCheckRun> CURRENT = new ThreadLocal<>();

    /** An error, because indicators log any exception and report DOWN. */
    public static final class Skipped extends Error {
        private static final long serialVersionUID = 1;

        private Skipped() {
            super("the database's gate is paused", null, false, false);
        }
    }

    private final @Nullable HealthCheckRun outer = CURRENT.get();
    private @Nullable String pausedGate;

    private HealthCheckRun() {}

    public static HealthCheckRun begin() {
        HealthCheckRun check = new HealthCheckRun();
        CURRENT.set(check);
        return check;
    }

    public void end() {
        CURRENT.set(outer);
    }

    public boolean wasSkipped() {
        return pausedGate != null;
    }

    /** The answer of a skipped run: the status of the last real one, or else UP, with the gate's name. */
    public Object answer(Class<?> healthType, @Nullable Object last, boolean withDetails)
            throws ReflectiveOperationException {
        Object builder = healthType.getMethod("up").invoke(null);
        if (last != null) {
            Object status = requireNonNull(Reflection.call(last, "getStatus"));
            builder = healthType.getMethod("status", status.getClass()).invoke(null, status);
        }
        if (withDetails) {
            Reflection.call(builder, "withDetail", "paused", requireNonNull(pausedGate));
        }
        return requireNonNull(Reflection.call(builder, "build"));
    }

    /** Null if the calling thread runs no check. */
    static @Nullable Pass enterIfChecking(Gate gate) {
        HealthCheckRun check = CURRENT.get();
        if (check == null) {
            return null;
        }
        return gate.tryEnter().orElseThrow(() -> {
            check.pausedGate = gate.name();
            return new Skipped();
        });
    }
}
