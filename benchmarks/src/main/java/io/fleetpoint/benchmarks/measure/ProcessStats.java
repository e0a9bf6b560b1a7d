package io.fleetpoint.benchmarks.measure;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Starts other JVMs, and looks at them from outside. The looking needs Linux. */
public final class ProcessStats {
    private ProcessStats() {}

    public static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** A class of this jar. */
    public static ProcessBuilder running(Class<?> main, List<String> options, String... arguments) {
        return new ProcessBuilder(Stream.of(
                                List.of(tool("java")),
                                options,
                                List.of("-cp", System.getProperty("java.class.path"), main.getName()),
                                List.of(arguments))
                        .flatMap(List::stream)
                        .toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** The process ends with this one at the latest. */
    public static Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        return process;
    }

    /** Runs it to its end, which must be a success, and returns what it printed. */
    public static String finish(ProcessBuilder builder) throws IOException, InterruptedException {
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(builder.command() + " exited with " + process.exitValue());
        }
        return output;
    }

    /** A number from the kernel's status of the process, such as {@code VmRSS} in KiB. */
    public static long status(ProcessHandle process, String field) throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    public static long openFiles(ProcessHandle process) throws IOException {
        try (Stream<Path> files = Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
            return files.count();
        }
    }

    /** After a full collection. */
    public static double liveMegabytes(ProcessHandle process) throws IOException, InterruptedException {
        String histogram = finish(new ProcessBuilder(tool("jcmd"), Long.toString(process.pid()), "GC.class_histogram"))
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1e6;
    }

    public static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
