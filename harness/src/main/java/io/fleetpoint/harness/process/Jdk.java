package io.fleetpoint.harness.process;

import io.fleetpoint.harness.Checks;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A JDK, and the command lines that start processes on it. The caller may add to a command line. */
public record Jdk(Path home) {
    public static final Jdk CURRENT = new Jdk(Path.of(System.getProperty("java.home")));

    /** For a short life, the optimising compiler costs more than it saves. */
    public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    /** A quick start and a heap of 256 MB. Later options override these. */
    public static final List<String> SMALL_JVM =
            List.copyOf(join(List.of(QUICK_START, List.of("-XX:-UsePerfData", "-Xmx256m"))));

    /** The JDKs in {@code -Dtest.jdks}. One that is missing is an error. */
    public static List<Jdk> listed() {
        List<Jdk> jdks = Stream.of(System.getProperty("test.jdks", "").split(","))
                .filter(home -> !home.isBlank())
                .map(home -> new Jdk(Path.of(home)))
                .toList();
        for (Jdk jdk : jdks) {
            Checks.check(Files.isExecutable(Path.of(jdk.tool("java"))), jdk.home + " in test.jdks is not a JDK");
        }
        return jdks;
    }

    /** The feature release, such as 17. */
    public int feature() throws IOException {
        Matcher version = Pattern.compile("JAVA_VERSION=\"(\\d+)").matcher(Files.readString(home.resolve("release")));
        Checks.check(version.find(), home + " does not name its version");
        return Integer.parseInt(version.group(1));
    }

    /** The path of a program such as {@code jcmd}. */
    public String tool(String name) {
        return home.resolve("bin").resolve(name).toString();
    }

    /** Runs the jar in a {@link #SMALL_JVM}, with its class archive if it has one. */
    public List<String> runJar(Path jar, List<String> arguments) {
        ClassArchive archive = new ClassArchive(jar);
        List<String> sharing = equals(CURRENT) && archive.isUpToDate() ? archive.jvmOptions() : List.of();
        return runJar(jar, join(List.of(SMALL_JVM, sharing)), arguments);
    }

    /** Runs the jar with no options but these. */
    public List<String> runJar(Path jar, List<String> options, List<String> arguments) {
        return join(List.of(List.of(tool("java")), options, List.of("-jar", jar.toString()), arguments));
    }

    /** Runs the class in a {@link #SMALL_JVM} that sees only the folder or jar that the class came from, and the jars. */
    public List<String> runClass(Class<?> main, List<Path> jars, List<String> options, List<String> arguments) {
        Path origin = Path.of(URI.create(
                main.getProtectionDomain().getCodeSource().getLocation().toString()));
        return runClass(
                main.getName(), join(List.of(List.of(origin), jars)), join(List.of(SMALL_JVM, options)), arguments);
    }

    /** Runs the class with no options but these. */
    public List<String> runClass(String main, List<Path> classPath, List<String> options, List<String> arguments) {
        String entries = classPath.stream()
                .map(entry -> entry.toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        return join(List.of(List.of(tool("java")), options, List.of("-cp", entries, main), arguments));
    }

    /** Runs a class on this JVM's class path, with no options but these. */
    public List<String> runOnOwnClassPath(String main, List<String> options, String... arguments) {
        List<Path> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .toList();
        return runClass(main, classPath, options, List.of(arguments));
    }

    private static <T> List<T> join(List<List<T>> parts) {
        return parts.stream().flatMap(List::stream).collect(Collectors.toCollection(ArrayList::new));
    }

    @Override
    public String toString() {
        return home.toFile().getName();
    }
}
