package io.fleetpoint.cli.shell;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;

/** The surroundings of one invocation. */
public record Shell(Printer out, Printer err, Map<String, String> env, Signals signals) {
    public static Shell system() {
        Map<String, String> env = System.getenv();
        boolean colour = env.getOrDefault("NO_COLOR", "").isEmpty() && !"dumb".equals(env.get("TERM"));
        return new Shell(
                printer(FileDescriptor.out, colour && isTerminal(1)),
                printer(FileDescriptor.err, colour && isTerminal(2)),
                env,
                new ProcessSignals());
    }

    /** A variable's value; an empty one counts as unset. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(env.get(name)).filter(value -> !value.isEmpty());
    }

    /** Reports progress on standard error. */
    public void note(String message) {
        err.line(Span.dim("fleetpoint: "), Span.plain(message));
    }

    /** Reports trouble on standard error. */
    public void complain(String message) {
        err.line(Span.bad("fleetpoint: "), Span.plain(message));
    }

    private static Printer printer(FileDescriptor descriptor, boolean coloured) {
        return new Printer(new PrintStream(new FileOutputStream(descriptor), true, StandardCharsets.UTF_8), coloured);
    }

    /** Linux tells for each stream. Elsewhere the JDK tells only whether input and output are both a terminal. */
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return descriptor == 1 && CommandLine.Help.Ansi.AUTO.enabled();
        }
    }
}
