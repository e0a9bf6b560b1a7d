package io.fleetpoint.agent;

/** Work was turned away at a gate. The message says why. */
public final class GateClosedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String gate;

    /** The reason completes the sentence "gate NAME is closed: ". */
    public GateClosedException(String gate, String reason) {
        super("gate " + gate + " is closed: " + reason);
        this.gate = gate;
    }

    /** The name of the gate. */
    public String gate() {
        return gate;
    }
}
