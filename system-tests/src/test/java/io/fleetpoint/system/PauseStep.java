package io.fleetpoint.system;

import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.Locale;

/** A step of a pause, and how a worker keeps the pause in it for as long as a test needs. */
enum PauseStep {
    PREPARING("stall prepare", "hook prepare"),
    DRAINING("keep-pass", "hook onClosing"),
    SEALING("stall onPause", "hook onPause"),
    HELD("stall nothing", "hook onPause"),
    RESUMING("stall onResume", "hook onResume");

    private final String obstacle;
    private final String marker;

    PauseStep(String obstacle, String marker) {
        this.obstacle = obstacle;
        this.marker = marker;
    }

    /** Starts a working worker that will keep a pause in this step until it is told to proceed. */
    Worker launchWorker(TestWorkspace workspace, CoordinatorProcess coordinator) throws IOException {
        return launchWorker((name, commands) -> Worker.launch(workspace, coordinator, name, commands));
    }

    Worker launchWorker(PausesInEveryStep.Launcher launcher) throws IOException {
        return launcher.launch(name().toLowerCase(Locale.ROOT) + "-1", "hooks", "enter", obstacle);
    }

    void awaitReached(Worker worker) {
        worker.process().awaitOutput(marker);
    }
}
