package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.Gate;
import org.jspecify.annotations.Nullable;

/** One call of one hook. Calls are told apart by identity. */
public final class HookCall {
    enum Kind {
        PREPARE("prepare"),
        CLOSING("onClosing"),
        PAUSE("onPause"),
        RESUME("onResume");

        private final String method;

        Kind(String method) {
            this.method = method;
        }
    }

    /** Whoever waits for the call. */
    interface Owner {
        void hookEnded(HookCall call, @Nullable String failure);

        /** The call had been given up as failed, and has returned after all. */
        default void hookReturnedLate(HookCall call) {}
    }

    final Kind kind;
    final String gate;
    final Owner owner;
    private final Gate.Hook hook;

    HookCall(Kind kind, String gate, Gate.Hook hook, Owner owner) {
        this.kind = kind;
        this.gate = gate;
        this.hook = hook;
        this.owner = owner;
    }

    /** Runs the user's code. */
    public void run() throws Exception {
        hook.run();
    }

    @Override
    public String toString() {
        return kind.method + " of gate " + gate;
    }
}
