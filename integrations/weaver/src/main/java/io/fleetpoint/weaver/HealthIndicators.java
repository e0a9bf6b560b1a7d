package io.fleetpoint.weaver;

import io.fleetpoint.jdbc.support.HealthCheckRun;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Answers for the Spring Boot health indicators that meet a paused gate. */
final class HealthIndicators {
    private final Map<Object, Object> lastAnswers = Collections.synchronizedMap(new WeakHashMap<>());

    /** Null if the indicator's own outcome stands. */
    @Nullable
    Object leave(HealthCheckRun check, Object indicator, @Nullable Object health) throws ReflectiveOperationException {
        check.end();
        if (check.wasSkipped()) {
            return check.answer(
                    indicator.getClass().getMethod("health").getReturnType(), lastAnswers.get(indicator), true);
        }
        if (health != null) {
            lastAnswers.put(indicator, health);
        }
        return null;
    }
}
