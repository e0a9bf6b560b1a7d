package io.fleetpoint.harness.process;

import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.Await;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A process that a test started. Its output goes to two files. */
public final class ChildProcess {
    private static final Pattern STACK_TRACE = Pattern.compile("(?m)^\\s+at \\S+\\(.*\\)$|^Exception in thread");
    private static final int SHOWN_LINES = 40;

    private final String name;
    private final Path out;
    private final Path err;
    private final Process process;

    ChildProcess(String name, Path directory, Map<String, String> environment, List<String> command) throws IOException {
        this.name = name;
        out = directory.resolve(name + ".out");
        err = directory.resolve(name + ".err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        // The JVM announces its options variables on standard error, which the tests read.
        builder.environment().keySet().removeIf(key -> key.matches("FLEETPOINT_.*|.*JAVA.*_OPTIONS"));
        builder.environment().putAll(environment);
        process = builder.start();
        Processes.watch(process);
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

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
        assertThat(output()).as("the output of %s", name).contains(text);
    }

    public int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(Await.LIMIT.toSeconds(), TimeUnit.SECONDS))
                .as("%s exits", name)
                .isTrue();
        return process.exitValue();
    }

    /** Waits for it to exit with this status. */
    public ChildProcess exits(int status) throws InterruptedException {
        assertThat(awaitExit()).as("the exit status of %s", name).isEqualTo(status);
        return this;
    }

    public void assertNoStackTrace() {
        assertThat(output()).as("the output of %s", name).doesNotContainPattern(STACK_TRACE);
    }

    public long pid() {
        return process.pid();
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

    /** SIGTERM. Unlike {@link Process#destroy}, it leaves standard input open. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** SIGSTOP: its sockets stay open, and it answers nothing. */
    public void freeze() throws IOException, InterruptedException {
        signal("STOP");
    }

    public void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    /** The end of its output, for a failure's report. */
    String tail() {
        return tailOf(out) + tailOf(err);
    }

    private void signal(String signal) throws IOException, InterruptedException {
        assertThat(process.isAlive()).as("%s is alive", name).isTrue();
        Process kill = new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid()).start();
        assertThat(kill.waitFor()).as("kill -s %s", signal).isZero();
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
