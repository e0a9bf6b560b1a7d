package io.fleetpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.cli.shell.Printer;
import io.fleetpoint.cli.shell.Shell;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One run of the command line in this JVM, on a thread of its own. */
final class Invocation {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final CompletableFuture<Consumer<String>> signalHandler = new CompletableFuture<>();
    private final CompletableFuture<Integer> status;

    Invocation(Map<String, String> env, List<String> args) {
        Shell shell = new Shell(printer(out), printer(err), env, signalHandler::complete);
        status = CompletableFuture.supplyAsync(
                () -> Main.run(shell, args.toArray(String[]::new)), task -> new Thread(task).start());
    }

    static Invocation of(String url, String... args) {
        return new Invocation(Map.of("FLEETPOINT_COORDINATOR", url), List.of(args));
    }

    Invocation exits(int expected) {
        int actual = status.orTimeout(60, TimeUnit.SECONDS).join();
        assertThat(actual).as("exit status; standard error: %s", err()).isEqualTo(expected);
        assertThat(err()).doesNotContain("Exception");
        return this;
    }

    void signal(String name) {
        signalHandler.join().accept(name);
    }

    String out() {
        return out.toString(StandardCharsets.UTF_8);
    }

    String err() {
        return err.toString(StandardCharsets.UTF_8);
    }

    private static Printer printer(OutputStream bytes) {
        return new Printer(new PrintStream(bytes, true, StandardCharsets.UTF_8), false);
    }
}
