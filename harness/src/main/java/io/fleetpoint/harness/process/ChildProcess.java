package io.fleetpoint.harness.process;

import static io.fleetpoint.harness.Await.until;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.Checks;
import io.fleetpoint.harness.rest.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** A process of a {@link Workspace}. Its output goes to two files there. */
public final class ChildProcess implements AutoCloseable {
    private static final Pattern STACK_TRACE = Pattern.compile("(?m)^\\s+at \\S+\\(.*\\)$|^Exception in thread");
    private static final int SHOWN_LINES = 40;
    private static final AtomicInteger STARTED = new AtomicInteger();

    /**
     * The user's own settings must not lead a child to a real fleet or database. A JVM would also announce its options
     * variables on standard error, which tests read.
     */
    private static final Pattern NOT_INHERITED =
            Pattern.compile("(FLEETPOINT_|PG|SPRING_).*|.*JAVA.*_OPTIONS|(?i:.*_proxy)");

    private final String name;
    private final Path out;
    private final Path err;
    private final Process process;

    ChildProcess(String name, Path directory, Map<String, String> environment, List<String> command)
            throws IOException {
        this.name = STARTED.incrementAndGet() + "-" + name;
        out = directory.resolve(this.name + ".out");
        err = directory.resolve(this.name + ".err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeIf(NOT_INHERITED.asMatchPredicate());
        builder.environment().putAll(environment);
        process = Processes.start(builder);
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    /** Its standard output, and then its standard error. */
    public String output() {
        return out() + err();
    }

    public JsonNode json() {
        return Json.parse(out());
    }

    /** Writes a line to its standard input. */
    public void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    /** Waits for the text on either stream, and fails at once if the process ends without it. */
    public void awaitOutput(String text) {
        until(name + " prints " + text, () -> !process.isAlive() || output().contains(text));
        require(output().contains(text), "ended without printing " + text);
    }

    /** Waits for the condition, and fails at once if the process ends first. */
    public void await(String what, Callable<Boolean> condition) {
        until(name + " " + what, () -> {
            require(process.isAlive(), "has ended");
            return condition.call();
        });
    }

    public int awaitExit() throws InterruptedException {
        require(process.waitFor(Await.LIMIT.toSeconds(), TimeUnit.SECONDS), "did not end");
        return process.exitValue();
    }

    /** Waits for it to exit with this status. */
    public ChildProcess exits(int status) throws InterruptedException {
        int actual = awaitExit();
        require(actual == status, "exited with " + actual + " and not " + status);
        return this;
    }

    /** Waits for it to exit with 0, and returns its output. */
    public String awaitSuccess() throws InterruptedException {
        return exits(0).output();
    }

    public void assertNoStackTrace() {
        String output = output();
        Checks.check(!STACK_TRACE.matcher(output).find(), name + " printed a stack trace:\n" + output);
    }

    public long pid() {
        return process.pid();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public List<ProcessHandle> descendants() {
        return process.descendants().toList();
    }

    /** SIGKILL, to it and to what it started. */
    public void kill() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = descendants();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
    }

    @Override
    public void close() {
        kill();
    }

    /** SIGTERM. Unlike {@link Process#destroy}, it leaves standard input open. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** SIGSTOP: its sockets stay open, and it answers nothing. */
    public void freeze() throws IOException {
        signal("STOP");
    }

    public void thaw() throws IOException {
        signal("CONT");
    }

    /** The end of its output, for a failure's report. */
    public String tail() {
        return tailOf(out) + tailOf(err);
    }

    private void signal(String signal) throws IOException {
        require(process.isAlive(), "has ended");
        Processes.run(new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid()));
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(name + " " + otherwise + "\n" + tail());
        }
    }

    private static String tailOf(Path file) {
        List<String> lines = read(file).lines().toList();
        List<String> last = lines.subList(Math.max(0, lines.size() - SHOWN_LINES), lines.size());
        return last.isEmpty() ? "" : "--- " + file + "\n" + String.join("\n", last) + "\n";
    }

    private static String read(Path file) {
        try {
            // Not readString: the writer may be in the middle of a character.
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
