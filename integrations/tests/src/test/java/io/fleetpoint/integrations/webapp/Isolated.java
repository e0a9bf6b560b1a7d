package io.fleetpoint.integrations.webapp;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;

/** Runs {@link Orders} in a loader that sees nothing but the JDK's base, as a plug-in container might. */
public final class Isolated {
    private Isolated() {}

    /** Takes a ledger, and how many orders to place. */
    public static void main(String[] arguments) throws Exception {
        URL classes = Isolated.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
            Method place = loader.loadClass(Orders.class.getName()).getMethod("place", Path.class);
            for (long left = Long.parseLong(arguments[1]); left > 0; left--) {
                try {
                    place.invoke(null, Path.of(arguments[0]));
                } catch (InvocationTargetException expected) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
        System.out.println(
                "java.lang is open: " + Object.class.getModule().isOpen("java.lang", Isolated.class.getModule()));
    }

    public static final class Orders {
        private Orders() {}

        /** Writes a line and then fails, which must leave the gate too. */
        public static void place(Path ledger) throws IOException {
            Files.writeString(ledger, "order\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            throw new IOException("as the test wants");
        }
    }
}
