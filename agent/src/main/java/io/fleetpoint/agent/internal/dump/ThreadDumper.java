package io.fleetpoint.agent.internal.dump;

import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.Text;
import java.util.Map;

/**
 * The body of {@code thread-dump}. It runs on the caller's thread and stops the JVM once.
 *
 * <p>This class names no type of {@code java.management}, so that it loads on a runtime without that module.
 */
public final class ThreadDumper {
    private ThreadDumper() {}

    /**
     * Dumps the platform threads.
     *
     * @param params {@code thread} keeps the threads whose names contain it or, if it has a {@code *}, match it
     *     whole; {@code locks=true} also lists the ownable synchronizers held, which walks the heap
     * @return the payload, as {@link DumpPayload} reads it
     * @throws IllegalArgumentException if a parameter is wrong
     * @throws IllegalStateException if this runtime cannot dump its threads, or the dump is too large
     */
    public static byte[] capture(Map<String, String> params) {
        NameFilter filter = new NameFilter(params.getOrDefault("thread", ""));
        String locks = params.getOrDefault("locks", "false");
        if (!locks.equals("true") && !locks.equals("false")) {
            throw new IllegalArgumentException("locks must be true or false, not " + Text.quote(locks));
        }
        if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
            throw new IllegalStateException("a thread dump needs the module java.management, which this runtime"
                    + " lacks; add it with --add-modules, to java or to jlink");
        }
        return DumpPayload.encode(Snapshot.take(filter, locks.equals("true")));
    }
}
