package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.ReadinessState;

/** Refuses traffic during a rolling step, and otherwise says what the application has published. */
final class RollingAvailability extends ApplicationAvailabilityBean {
    private final Fleetpoint agent;

    RollingAvailability(Fleetpoint agent) {
        this.agent = agent;
    }

    @Override
    public <S extends AvailabilityState> @Nullable AvailabilityChangeEvent<S> getLastChangeEvent(Class<S> type) {
        return type == ReadinessState.class && !agent.isReady()
                ? new AvailabilityChangeEvent<>(agent, type.cast(ReadinessState.REFUSING_TRAFFIC))
                : super.getLastChangeEvent(type);
    }
}
