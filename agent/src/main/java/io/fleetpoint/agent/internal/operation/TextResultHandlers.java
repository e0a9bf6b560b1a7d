package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.internal.dump.PrintedSize;
import io.fleetpoint.agent.internal.protocol.Payload;
import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.Risky;
import io.fleetpoint.proto.Text;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Pattern;
import javax.management.JMException;

/** The types whose result is what a diagnostic command printed. */
final class TextResultHandlers {
    /** A command that cannot do its work says so as its whole output, in a line like these. */
    private static final Pattern REFUSAL =
            Pattern.compile("(?i)\\V*(not enabled|not supported|not available|is disabled|error)\\V*\\s*");

    private static final Pattern EVENTS_HEADING = Pattern.compile("[\\w -]+ \\(\\d+ events\\):");

    private TextResultHandlers() {}

    /** HotSpot builds the text in one stop and copies it three times, so one that is too long must not be begun. */
    static TaskResult threads(Task task) throws JMException, InterruptedException {
        long likelyBytes = PrintedSize.ofAllThreads();
        if (likelyBytes > DumpPayload.MAX_BYTES) {
            return TaskResult.failed("it would print about " + Text.bytes(likelyBytes)
                    + " in one stop, above the limit of " + Text.bytes(DumpPayload.MAX_BYTES)
                    + "; take a thread-dump, and read it with --format jstack");
        }
        return printed(DiagnosticCommands.run("Thread.print", "-l=" + isSet(task, "locks")));
    }

    static TaskResult histogram(Task task) throws JMException {
        String table = DiagnosticCommands.run("GC.class_histogram", "-all=" + isSet(task, "all"));
        return table.contains("\nTotal ")
                ? printed(table)
                : TaskResult.failed("the JVM made no histogram: " + table.strip());
    }

    static TaskResult classLoaders(Task unused) throws JMException {
        return printed(DiagnosticCommands.run("VM.classloader_stats"));
    }

    static TaskResult command(Task task) throws JMException {
        String command = task.params().getOrDefault("command", "");
        if (!Risky.COMMANDS.contains(command)) {
            return TaskResult.failed(
                    Text.quote(command) + " is not one of the allowed commands: " + String.join(", ", Risky.COMMANDS));
        }
        String text = DiagnosticCommands.run(command);
        return printed(command.equals("VM.events") ? withoutExceptions(text) : text);
    }

    /** The JVM's log of exceptions has their messages, which quote whatever the host was working on. */
    private static String withoutExceptions(String events) {
        StringBuilder kept = new StringBuilder();
        boolean exceptions = false;
        for (String line : events.lines().toList()) {
            if (EVENTS_HEADING.matcher(line).matches()) {
                exceptions = line.contains("xceptions");
            }
            if (!exceptions) {
                kept.append(line).append('\n');
            }
        }
        return kept.toString();
    }

    private static boolean isSet(Task task, String param) {
        return Boolean.parseBoolean(task.params().get(param));
    }

    private static TaskResult printed(String text) {
        if (REFUSAL.matcher(text).matches()) {
            return TaskResult.failed(text.strip());
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length > DumpPayload.MAX_BYTES) {
            return TaskResult.failed("it printed " + Text.bytes(bytes.length) + ", above the limit of "
                    + Text.bytes(DumpPayload.MAX_BYTES));
        }
        return new TaskResult(TaskResult.Outcome.SUCCEEDED, "", Map.of("bytes", bytes.length), Payload.of(bytes));
    }
}
