package io.fleetpoint.system.programs;

import java.io.IOException;

/** Knows nothing of the agent. It returns from {@code main} when it has read a line. */
public final class HelloWorld {
    private HelloWorld() {}

    public static void main(String[] args) throws IOException {
        System.out.println("Hello, world");
        System.in.read();
    }
}
