package io.fleetpoint.examples.support;

import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A Spring Boot application in a JVM of its own. */
public record BootApplication(ChildProcess process, String url) {
    /** Returns before it is ready. The configuration is a properties file on the class path. */
    public static BootApplication start(
            Workspace workspace, Class<?> main, String configuration, int port, List<String> options)
            throws IOException {
        List<String> all = new ArrayList<>(options);
        all.add("-Djava.io.tmpdir=" + workspace.path(""));
        ChildProcess process = workspace.start(
                configuration,
                Jdk.CURRENT.runOnOwnClassPath(
                        main.getName(),
                        all,
                        "--spring.config.name=" + configuration,
                        "--server.address=127.0.0.1",
                        "--server.port=" + port));
        return new BootApplication(process, "http://127.0.0.1:" + port);
    }

    public void awaitReady() throws Exception {
        process.await(
                "is ready", () -> Http.get(url + "/actuator/health/readiness").isOk());
    }

    public String livenessUrl() {
        return url + "/actuator/health/liveness";
    }
}
