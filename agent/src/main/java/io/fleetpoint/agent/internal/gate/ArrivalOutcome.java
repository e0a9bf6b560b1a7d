package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.GateClosedException;

/** What became of an {@link Arrival}. A refusal carries the reason that its exception gives. */
enum ArrivalOutcome {
    WAITING(""),
    ADMITTED(""),
    GAVE_UP("it is paused, and the work stopped waiting"),
    LIMIT_REACHED("it is paused, and its limit on waiting work is reached"),
    NO_CAPACITY("it is paused, and the JVM has no memory or threads for more waiting work"),
    INTERRUPTED("it is paused, and the thread was interrupted while it waited"),
    NO_THREAD("the agent is closed, or has no thread to resume the work on"),
    SHUT("the agent has shut it for good");

    private final String reason;

    ArrivalOutcome(String reason) {
        this.reason = reason;
    }

    GateClosedException refusalAt(LocalGate gate) {
        return new GateClosedException(gate.name(), reason);
    }
}
