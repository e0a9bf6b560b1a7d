package io.fleetpoint.examples.support;

import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.harness.load.Http;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A Spring Boot application in a JVM of its own. */
public record BootApplication(ChildProcess program, String url) {
    /** Returns before it is ready. The configuration is a properties file on the class path. */
    public static BootApplication start(TemporaryWorkspace workspace, Class<?> main, String configuration, int port, List<String> options)
            throws IOException {
        List<String> all = new ArrayList<>(options);
        all.add("-Djava.io.tmpdir=" + workspace.path(""));
        ChildProcess program = workspace.java(
                configuration,
                all,
                main.getName(),
                "--spring.config.name=" + configuration,
                "--server.address=127.0.0.1",
                "--server.port=" + port);
        return new BootApplication(program, "http://127.0.0.1:" + port);
    }

    public void awaitReady() throws Exception {
        program.await(
                "is ready", () -> Http.get(url + "/actuator/health/readiness").isOk());
    }

    public String livenessUrl() {
        return url + "/actuator/health/liveness";
    }
}
