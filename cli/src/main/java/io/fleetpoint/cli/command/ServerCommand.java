package io.fleetpoint.cli.command;

import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.coordinator.server.Option;
import io.fleetpoint.coordinator.server.Server;
import io.fleetpoint.coordinator.server.Settings;
import io.fleetpoint.coordinator.server.StartupException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Runs a coordinator. Its options come from the server's own table, so the two cannot drift apart. */
public final class ServerCommand implements Callable<Integer> {
    private final Shell shell;
    private final CommandSpec spec;

    private ServerCommand(Shell shell) {
        this.shell = shell;
        this.spec = CommandSpec.wrapWithoutInspection(this);
    }

    public static CommandSpec spec(Shell shell) {
        CommandSpec spec = new ServerCommand(shell).spec;
        spec.usageMessage()
                .description(
                        "Run a coordinator until it is stopped.",
                        "An option wins over its variable, which wins over the YAML file.")
                .footer(
                        "%nExamples:",
                        "  fleetpoint server",
                        "  fleetpoint server --listen 127.0.0.1:8000 --data-dir /var/lib/fleetpoint");
        for (Option option : Option.ALL) {
            OptionSpec.Builder flag = OptionSpec.builder("--" + option.name());
            String description = option.description();
            if (option.label() == null) {
                flag.type(boolean.class);
            } else {
                flag.type(String.class).paramLabel(option.label());
                description += option.defaultValue() == null ? "" : " Default: " + option.defaultValue() + ".";
            }
            spec.addOption(flag.description(description.replace("%", "%%") + " [" + option.variable() + "]")
                    .order(spec.options().size())
                    .build());
        }
        return spec;
    }

    @Override
    public Integer call() throws InterruptedException {
        Map<String, String> flags = new HashMap<>();
        for (OptionSpec given : spec.commandLine().getParseResult().matchedOptions()) {
            Object value = given.getValue();
            flags.put(given.longestName().substring(2), value.toString());
        }
        CountDownLatch stop = new CountDownLatch(1);
        shell.signals().divert(signal -> {
            if (stop.getCount() == 0) {
                // Asked twice: the log survives an abrupt end, so do not insist on a clean one.
                Runtime.getRuntime().halt(Exit.FAILED);
            }
            stop.countDown();
        });
        try (Server running = Server.start(settings(flags))) {
            stop.await();
        } catch (StartupException e) {
            throw new Failure(String.valueOf(e.getMessage()));
        }
        return Exit.OK;
    }

    private Settings settings(Map<String, String> flags) {
        try {
            return Settings.load(flags, shell.env());
        } catch (StartupException e) {
            throw Failure.usage(String.valueOf(e.getMessage()));
        }
    }
}
