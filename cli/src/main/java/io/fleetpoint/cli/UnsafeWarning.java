package io.fleetpoint.cli;

import java.lang.reflect.Field;

/**
 * From JDK 24 on, the first use of {@code sun.misc.Unsafe} prints a warning, and the Netty and protobuf inside Ratis
 * use it. The user can do nothing about that, and a manifest cannot carry the flag that silences it.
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
