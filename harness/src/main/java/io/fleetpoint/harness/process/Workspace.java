package io.fleetpoint.harness.process;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A directory, and the processes that work in it and end with it. */
public interface Workspace {
    /** The working directory of its processes, which also holds their output. */
    Path directory();

    /** Closes this when the workspace ends, before whatever it was given earlier. */
    <T extends AutoCloseable> T own(T part);

    default Path path(String name) {
        return directory().resolve(name);
    }

    default ChildProcess start(String name, List<String> command) throws IOException {
        return start(name, Map.of(), command);
    }

    default ChildProcess start(String name, Map<String, String> environment, List<String> command) throws IOException {
        return own(new ChildProcess(name, directory(), environment, command));
    }

    /** Runs a command to its end, which must be a success, and returns what it printed. */
    default String run(Map<String, String> environment, List<String> command) throws IOException, InterruptedException {
        return start(Path.of(command.get(0)).toFile().getName(), environment, command)
                .awaitSuccess();
    }

    /** Starts {@code fleetpoint ARGUMENTS}. */
    default ChildProcess fleetpoint(Map<String, String> environment, List<String> arguments) throws IOException {
        return start(arguments.get(0), environment, Checkout.fleetpoint(arguments.toArray(String[]::new)));
    }

    default ChildProcess fleetpoint(String... arguments) throws IOException {
        return fleetpoint(Map.of(), List.of(arguments));
    }
}
