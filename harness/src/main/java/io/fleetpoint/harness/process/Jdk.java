package io.fleetpoint.harness.process;

import io.fleetpoint.system.support.TestFiles;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A JDK that processes can be started on. */
public record Jdk(Path home) {
    public static final Jdk CURRENT = new Jdk(Path.of(System.getProperty("java.home")));

    private static final List<String> QUICK_START =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m");

    /** The JDKs in {@code -Dtest.jdks}. One that is missing is an error. */
    public static List<Jdk> listed() {
        List<Jdk> jdks = Stream.of(System.getProperty("test.jdks", "").split(","))
                .filter(home -> !home.isBlank())
                .map(home -> new Jdk(Path.of(home)))
                .toList();
        jdks.forEach(jdk -> assertThat(jdk.java()).as("a JDK in test.jdks").isExecutable());
        return jdks;
    }

    /** The feature release, such as 17. */
    public int feature() throws IOException {
        Matcher version = Pattern.compile("JAVA_VERSION=\"(\\d+)").matcher(Files.readString(home.resolve("release")));
        assertThat(version.find()).as("%s names its version", home).isTrue();
        return Integer.parseInt(version.group(1));
    }

    public List<String> runJar(Path jar, List<String> arguments) {
        return command(List.of("-jar", jar.toString()), arguments);
    }

    /** Runs a class of these tests with nothing on its class path but the given jars. */
    public List<String> runClass(Class<?> main, List<Path> jars, List<String> options, List<String> arguments) {
        return runClass(main.getName(), jars, options, arguments);
    }

    public List<String> runClass(String main, List<Path> jars, List<String> options, List<String> arguments) {
        String classPath = Stream.concat(Stream.of(TestFiles.TEST_CLASSES), jars.stream())
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
        List<String> launch = new ArrayList<>(options);
        launch.addAll(List.of("-cp", classPath, main));
        return command(launch, arguments);
    }

    private List<String> command(List<String> launch, List<String> arguments) {
        return Stream.of(List.of(java().toString()), QUICK_START, launch, arguments)
                .flatMap(List::stream)
                .toList();
    }

    private Path java() {
        return home.resolve("bin/java");
    }

    @Override
    public String toString() {
        return home.getFileName().toString();
    }
}
