package io.fleetpoint.harness.process;

import java.nio.file.Path;
import java.util.List;

/** A jar's classes as the current JDK has parsed and verified them. A JVM that maps this file starts with far less work. */
public record ClassArchive(Path jar) {
    public Path file() {
        return Path.of(jar + "." + Runtime.version() + ".jsa");
    }

    public boolean isUpToDate() {
        return file().toFile().lastModified() > jar.toFile().lastModified();
    }

    /** A JVM that cannot use the archive starts without it, and must not say so on the output that tests read. */
    List<String> jvmOptions() {
        return List.of("-XX:SharedArchiveFile=" + file(), "-Xlog:cds*=off");
    }
}
