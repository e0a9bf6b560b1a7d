package io.fleetpoint.system.programs;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import java.io.IOException;

/** Greets from inside a gate, and never closes its agent. It returns from {@code main} when it has read a line. */
public final class GatedHelloWorld {
    private GatedHelloWorld() {}

    public static void main(String[] args) throws IOException {
        Fleetpoint agent =
                Fleetpoint.builder().coordinator(args[0]).name(args[1]).start();
        try (Pass unused = agent.gate("greetings").enter()) {
            System.out.println("Hello, world");
        }
        System.in.read();
    }
}
