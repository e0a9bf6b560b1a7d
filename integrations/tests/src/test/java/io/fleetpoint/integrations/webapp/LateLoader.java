package io.fleetpoint.integrations.webapp;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads {@link Isolated.Orders} only once a file named {@code go} exists, and places one order. */
public final class LateLoader {
    private LateLoader() {}

    public static void main(String[] unused) throws InterruptedException {
        System.out.println("waiting");
        awaitGo();
        try {
            Isolated.Orders.place(Path.of("ledger"));
        } catch (IOException expected) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static void awaitGo() throws InterruptedException {
        while (!Files.exists(Path.of("go"))) {
            Thread.sleep(10);
        }
    }
}
