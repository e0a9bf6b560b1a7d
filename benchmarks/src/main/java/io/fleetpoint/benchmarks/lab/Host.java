package io.fleetpoint.benchmarks.lab;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A service that says when it has reached {@code main}, starts some waiting threads, and ends with its input. */
public final class Host {
    public static final Path AGENT_JAR = Path.of("agent/target/fleetpoint-agent.jar");

    private Host() {}

    /** Returns once it has reached {@code main}. With no URL it has no agent. */
    public static Process start(@Nullable String coordinator, int threads) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(Jvm.tool("java"), "-cp", "benchmarks/target/classes", "-Xmx128m"));
        if (coordinator != null) {
            command.addAll(List.of(
                    "-javaagent:" + AGENT_JAR,
                    "-Dfleetpoint.coordinator=" + coordinator,
                    "-Dfleetpoint.labels=app=bench"));
        }
        command.addAll(List.of(Host.class.getName(), Integer.toString(threads)));
        Process process = Jvm.start(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT));
        if (process.getInputStream().read() < 0) {
            throw new IOException("a host did not start");
        }
        return process;
    }

    public static void main(String[] args) throws IOException {
        System.out.println("hello");
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            int depth = 20 + i % 20;
            Thread thread = new Thread(() -> descend(depth), "http-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        System.in.readAllBytes();
    }

    private static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
        }
        while (true) {
            LockSupport.park();
        }
    }
}
