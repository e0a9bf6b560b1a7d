package io.fleetpoint.harness;

/** Assertions for code that also runs outside tests. */
public final class Checks {
    private Checks() {}

    public static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
