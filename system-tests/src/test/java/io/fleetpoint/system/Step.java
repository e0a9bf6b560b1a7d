package io.fleetpoint.system;

import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Worker;
import java.io.IOException;
import java.util.Locale;

/** A step of a pause, and how a worker keeps the pause in it for as long as a test needs. */
enum Step {
    PREPARING("stall prepare", "hook prepare"),
    DRAINING("keep-pass", "hook onClosing"),
    SEALING("stall onPause", "hook onPause"),
    HELD("stall nothing", "hook onPause"),
    RESUMING("stall onResume", "hook onResume");

    private final String obstacle;
    private final String marker;

    Step(String obstacle, String marker) {
        this.obstacle = obstacle;
        this.marker = marker;
    }

    /** Starts a working worker that will keep a pause in this step until it is told to proceed. */
    Worker launchWorker(Lab lab, Coordinator coordinator) throws IOException {
        return launchWorker((name, commands) -> Worker.launch(lab, coordinator, name, commands));
    }

    Worker launchWorker(EveryStep.Launcher launcher) throws IOException {
        return launcher.launch(name().toLowerCase(Locale.ROOT) + "-1", "hooks", "enter", obstacle);
    }

    void awaitReached(Worker worker) {
        worker.process().awaitOutput(marker);
    }
}
