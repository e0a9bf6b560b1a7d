package io.fleetpoint.simulation;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** The product with one rule taken out: its real source files, patched, compiled and loaded beside the real ones. */
record Mutant(int rule, String flaw, Violation.Promise breaks, List<Patch> patches) {
    private static final String SHADED = "io.fleetpoint.agent.internal.shaded.";

    /** Replaces text that must occur exactly once, however it is wrapped. */
    record Patch(String file, String from, String to) {
        String applyTo(String source) {
            Matcher found = Pattern.compile(Arrays.stream(from.split("\\s+"))
                            .map(Pattern::quote)
                            .collect(Collectors.joining("\\s*")))
                    .matcher(source);
            if (found.results().count() != 1) {
                throw new IllegalStateException(file + " no longer contains this exactly once: " + from);
            }
            return found.replaceFirst(Matcher.quoteReplacement(to));
        }
    }

    /** The text of each patched file. */
    Map<String, String> sources() throws IOException {
        Map<String, String> sources = new TreeMap<>();
        for (Patch patch : patches) {
            String before = sources.getOrDefault(patch.file(), Files.readString(Path.of("..", patch.file())));
            sources.put(patch.file(), patch.applyTo(before));
        }
        return sources;
    }

    /** Runs seeds until one breaks the promise, and says how. */
    Optional<String> hunt(int seeds) throws IOException, ReflectiveOperationException {
        Object found = Class.forName(Hunt.class.getName(), true, new Loader(compile()))
                .getMethod("firstBreach", String.class, int.class)
                .invoke(null, breaks.name(), seeds);
        return Optional.ofNullable((String) found);
    }

    /** Runs inside a mutant's class loader. */
    public static final class Hunt {
        private Hunt() {}

        public static String firstBreach(String promise, int seeds) {
            for (int seed = 0; seed < seeds; seed++) {
                try {
                    new World(seed, null).run();
                } catch (Violation | RuntimeException e) {
                    // Only the promise that the rule keeps counts: a mutant that merely crashes shows nothing.
                    if (e instanceof Violation && e.getMessage().startsWith(promise)) {
                        return "seed " + seed + ", " + e.getMessage();
                    }
                }
            }
            return null;
        }
    }

    private Map<String, ByteArrayOutputStream> compile() throws IOException {
        List<JavaFileObject> units = new ArrayList<>();
        sources()
                .forEach((file, text) ->
                        units.add(new SimpleJavaFileObject(URI.create("mutant:/" + file), JavaFileObject.Kind.SOURCE) {
                            @Override
                            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                                return file.startsWith("agent/") ? relocated(text) : text;
                            }
                        }));
        Map<String, ByteArrayOutputStream> classes = new HashMap<>();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StringWriter errors = new StringWriter();
        try (JavaFileManager files =
                new ForwardingJavaFileManager<>(compiler.getStandardFileManager(null, null, null)) {
                    @Override
                    public JavaFileObject getJavaFileForOutput(
                            Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                        return new SimpleJavaFileObject(URI.create("mutant:/" + name), kind) {
                            @Override
                            public OutputStream openOutputStream() {
                                return classes.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
                            }
                        };
                    }
                }) {
            if (!compiler.getTask(errors, files, null, List.of("-proc:none"), null, units)
                    .call()) {
                throw new IllegalStateException(this + " does not compile:\n" + errors);
            }
        }
        return classes;
    }

    /** Once the agent is packaged, its classes link to its own copies of protobuf and the link's messages. */
    private static String relocated(String source) {
        boolean packaged = Mutant.class.getResource("/" + SHADED.replace('.', '/') + "proto/Names.class") != null;
        return !packaged
                ? source
                : source.replace("io.fleetpoint.proto.", SHADED + "proto.")
                        .replace("com.google.protobuf.", SHADED + "protobuf.");
    }

    @Override
    public String toString() {
        return "rule " + rule + ": " + flaw;
    }

    /** Defines anew every class that could lead to a patched one. */
    private static final class Loader extends ClassLoader {
        private final Map<String, ByteArrayOutputStream> patched;

        Loader(Map<String, ByteArrayOutputStream> patched) {
            super(Mutant.class.getClassLoader());
            this.patched = patched;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            boolean generated = Stream.of(SHADED, "io.fleetpoint.proto.", "io.fleetpoint.coordinator.log.")
                    .anyMatch(name::startsWith);
            if (generated || !name.startsWith("io.fleetpoint.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            byte[] bytes = patched.containsKey(name) ? patched.get(name).toByteArray() : original(name);
            return defineClass(name, bytes, 0, bytes.length);
        }

        private byte[] original(String name) throws ClassNotFoundException {
            try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                return in.readAllBytes();
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
