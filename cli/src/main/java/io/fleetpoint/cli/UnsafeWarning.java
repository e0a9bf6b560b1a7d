package io.fleetpoint.cli;

import java.lang.reflect.Field;

/**
 * From JDK 24 on, the first use of {@code sun.misc.Unsafe} prints a warning, and the Netty and protobuf inside Ratis
 * use it. The user can do nothing about that. This sets a private field because the public way is a command-line flag,
 * which a jar's manifest cannot carry.
 */
final class UnsafeWarning {
    private UnsafeWarning() {}

    /** Marks the warning as given. {@code --sun-misc-unsafe-memory-access=debug} and {@code =deny} still work. */
    static void silence() {
        if (Runtime.version().feature() < 24) {
            return;
        }
        try {
            Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
            warned.setAccessible(true);
            warned.setBoolean(null, true);
        } catch (ReflectiveOperationException | RuntimeException e) {
            // This JDK keeps track in another way, so the warning is printed.
        }
    }
}
