package io.fleetpoint.agent.internal.stack;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;

/** The innermost frames of another thread. */
public final class TopFrames {
    /**
     * Before JDK 21, {@link Thread#getStackTrace} stops the JVM and walks the whole stack, at about 5 KB of native
     * memory a frame. Only {@code java.management} can ask for less.
     */
    private static final boolean ASK_MANAGEMENT = Runtime.version().feature() < 21
            && ModuleLayer.boot().findModule("java.management").isPresent();

    private TopFrames() {}

    /** Empty if the thread has ended. */
    public static List<StackTraceElement> of(Thread thread, int most) {
        StackTraceElement[] stack = ASK_MANAGEMENT ? Management.stack(thread, most) : thread.getStackTrace();
        return Arrays.stream(stack).limit(most).toList();
    }

    /** A class of its own, so that the outer one loads without the module. */
    private static final class Management {
        @SuppressWarnings("deprecation") // JDK 17 has no threadId.
        static StackTraceElement[] stack(Thread thread, int most) {
            long id = thread.getId();
            ThreadInfo info = id > 0 ? ManagementFactory.getThreadMXBean().getThreadInfo(id, most) : null;
            return info == null ? new StackTraceElement[0] : info.getStackTrace();
        }
    }
}
