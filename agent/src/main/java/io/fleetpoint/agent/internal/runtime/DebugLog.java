package io.fleetpoint.agent.internal.runtime;

import io.fleetpoint.proto.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** Says on standard error why the link is down, if the host asked for that. */
final class DebugLog {
    private static final int REMEMBERED = 64;

    private final boolean enabled;
    private final Set<String> said = new HashSet<>();

    DebugLog(boolean enabled) {
        this.enabled = enabled;
    }

    /** Says each thing once between two calls of {@link #reset}. It may block, so the watchdog never calls it. */
    synchronized void say(Supplier<String> message) {
        if (!enabled) {
            return;
        }
        if (said.size() == REMEMBERED) {
            reset();
        }
        String line = "fleetpoint: " + Text.oneLine(Text.clip(message.get(), 1024));
        if (said.add(line)) {
            System.err.println(line);
        }
    }

    synchronized void reset() {
        said.clear();
    }
}
