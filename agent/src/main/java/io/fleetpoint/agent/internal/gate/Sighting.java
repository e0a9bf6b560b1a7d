package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.internal.stack.TopFrames;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Straggler;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A pass as a scan saw it, copied because its entry may be reused at any moment. */
record Sighting(String gate, @Nullable Thread thread, String origin, long ageNanos) {
    private static final int MAX_FRAMES = 64;
    private static final int MAX_CHARS = 256;

    /** Does not depend on where in the table the entries lie. */
    static final Comparator<Sighting> OLDEST_FIRST = Comparator.comparingLong(Sighting::ageNanos)
            .reversed()
            .thenComparing(Sighting::gate)
            .thenComparing(Sighting::origin);

    static Sighting of(Entry entry, long nowNanos) {
        Thread thread = entry.holder == null ? null : entry.holder.thread;
        return new Sighting(entry.gate.name(), thread, entry.origin, Math.max(0, nowNanos - entry.sinceNanos));
    }

    long ageMillis() {
        return ageNanos / 1_000_000;
    }

    /** Takes the thread's stack, so it must not run under the admission lock. */
    Straggler toStraggler() {
        Straggler.Builder straggler = Straggler.newBuilder().setGate(gate).setAgeMillis(ageMillis());
        if (thread == null) {
            return straggler
                    .setThread("(async, from " + Text.clip(origin, MAX_CHARS) + ")")
                    .build();
        }
        TopFrames.of(thread, MAX_FRAMES).forEach(frame -> straggler.addStack(describe(frame)));
        String name = thread.getName().isEmpty() ? thread.toString() : thread.getName();
        return straggler
                .setThread(Text.clip(name, MAX_CHARS) + (thread.isAlive() ? "" : " (ended)"))
                .build();
    }

    /** Only some JDKs name the application's class loader, and the same stack must read the same on all. */
    private static String describe(StackTraceElement frame) {
        return Text.clip(frame.toString().replaceFirst("^app//", ""), MAX_CHARS);
    }
}
