package io.fleetpoint.coordinator.core.run;

import io.fleetpoint.coordinator.core.safepoint.HoldChecks;
import java.util.function.Consumer;

/** What an operation that runs {@code within} a pause needs to know of that pause. */
public interface EnclosingPause {
    /** Whether a worker is already known not to be held. The pause may hear this before the log does. */
    boolean isDisturbed();

    /** Asks every worker whether it has been held up to now. Returns false, and never answers, if the pause has resumed. */
    boolean checkHold(Consumer<HoldChecks.Answer> listener);
}
