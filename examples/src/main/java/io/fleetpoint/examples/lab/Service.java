package io.fleetpoint.examples.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A Spring Boot application in a JVM of its own. */
public record Service(Program program, String url) {
    /** Returns before it is ready. The configuration is a properties file on the class path. */
    public static Service start(Lab lab, Class<?> main, String configuration, int port, List<String> options)
            throws IOException {
        List<String> all = new ArrayList<>(options);
        all.add("-Djava.io.tmpdir=" + lab.path(""));
        Program program = lab.java(
                configuration,
                all,
                main.getName(),
                "--spring.config.name=" + configuration,
                "--server.address=127.0.0.1",
                "--server.port=" + port);
        return new Service(program, "http://127.0.0.1:" + port);
    }

    public void awaitReady() throws Exception {
        program.await(
                "is ready", () -> Http.get(url + "/actuator/health/readiness").isOk());
    }

    public String livenessUrl() {
        return url + "/actuator/health/liveness";
    }
}
