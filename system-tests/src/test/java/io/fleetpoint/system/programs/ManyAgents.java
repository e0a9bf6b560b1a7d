package io.fleetpoint.system.programs;

import io.fleetpoint.agent.Fleetpoint;
import java.io.IOException;
import java.time.Duration;

/** Many real agents in one JVM, each with a gate. It runs until its input ends. */
public final class ManyAgents {
    private ManyAgents() {}

    /** The arguments are the coordinators' URLs and the number of agents. */
    public static void main(String[] args) throws IOException {
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            Fleetpoint.builder()
                    .coordinator(args[0])
                    .name("crowd-" + i)
                    .label("app", "crowd")
                    .maxPause(Duration.ofMinutes(15))
                    .start()
                    .gate("work");
        }
        System.in.readAllBytes();
    }
}
