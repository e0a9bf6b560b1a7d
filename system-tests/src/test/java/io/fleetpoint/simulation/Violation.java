package io.fleetpoint.simulation;

/** A promise was broken. The message starts with its name. It is an error, so that the agent does not catch it. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    enum Promise {
        P1("held means held"),
        P2("every yes is true"),
        P3("nothing stays stopped"),
        P4("an accepted operation is never lost, and ends"),
        P5("at most once"),
        P6("one effective leader");

        private final String title;

        Promise(String title) {
            this.title = title;
        }

        Violation broken(String how) {
            return new Violation(this + " (" + title + "): " + how);
        }
    }

    private Violation(String message) {
        super(message);
    }
}
