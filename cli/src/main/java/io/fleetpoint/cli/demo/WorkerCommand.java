package io.fleetpoint.cli.demo;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;

/** A branch of the demo bank as a process. The agent takes its settings from the environment, as in any host. */
@Command(
        hidden = true,
        description = {
            "Run one branch of the demo bank. It is set up by variables:",
            "  FLEETPOINT_COORDINATOR, FLEETPOINT_NAME, FLEETPOINT_LABELS   as for any agent",
            "  FLEETPOINT_DEMO_DIR        the folder that the branches share",
            "  FLEETPOINT_DEMO_TETHERED   if true, exit when standard input ends"
        })
public final class WorkerCommand implements Callable<Integer> {
    private final Shell shell;

    public WorkerCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public Integer call() throws InterruptedException {
        String name = required("FLEETPOINT_NAME");
        if (!name.matches("\\w[\\w.-]{0,62}")) {
            throw Failure.usage(
                    "FLEETPOINT_NAME " + Text.quote(name) + " cannot name a folder; use letters, digits and _ . -");
        }
        AccountFiles accountFiles = new AccountFiles(Path.of(required("FLEETPOINT_DEMO_DIR")));
        try (Fleetpoint agent = Fleetpoint.builder()
                        .coordinator(required("FLEETPOINT_COORDINATOR"))
                        .start();
                Branch branch =
                        new Branch(name, accountFiles, agent.gate(Branch.GATE).acceptCalls())) {
            branch.start();
            if (shell.variable("FLEETPOINT_DEMO_TETHERED").orElse("").equals("true")) {
                // The pipe closes however the parent ends, even if it is killed.
                System.in.transferTo(OutputStream.nullOutputStream());
            } else {
                new CountDownLatch(1).await();
            }
        } catch (IOException e) {
            throw new Failure("cannot keep accounts in " + accountFiles.root() + ": " + e);
        } catch (IllegalArgumentException e) {
            throw Failure.usage(String.valueOf(e.getMessage()));
        }
        return Exit.OK;
    }

    private String required(String variable) {
        return shell.variable(variable).orElseThrow(() -> Failure.usage(variable + " is not set"));
    }
}
