package io.fleetpoint.cli.shell;

import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** A file that the user named for output. It is checked before the work starts, and never left half written. */
public final class OutputFile {
    private final String option;
    private final Path path;

    private OutputFile(String option, Path path) {
        this.option = option;
        this.path = path;
    }

    /** Throws a usage {@link Failure} unless the file can be written. What it holds is left alone. */
    public static OutputFile checked(String option, Path path) {
        OutputFile file = new OutputFile(option, path);
        try {
            if (Files.isDirectory(path)) {
                throw new IOException("it is a directory");
            }
            if (Files.exists(path) && !Files.isWritable(path)) {
                throw new AccessDeniedException(path.toString());
            }
            if (file.replaceable()) {
                Files.delete(Files.createFile(file.draft()));
            }
        } catch (IOException e) {
            throw Failure.usage(file.cannotWrite(e));
        }
        return file;
    }

    public void replace(Content content) {
        boolean replaceable = replaceable();
        Path written = replaceable ? draft() : path;
        try {
            try {
                try (OutputStream out = Files.newOutputStream(written)) {
                    content.writeTo(out);
                }
                if (replaceable) {
                    Files.move(written, path, StandardCopyOption.ATOMIC_MOVE);
                }
            } finally {
                if (replaceable) {
                    Files.deleteIfExists(written);
                }
            }
        } catch (IOException e) {
            throw new Failure(cannotWrite(e));
        }
    }

    /** A link, a pipe or a device is written through instead. */
    private boolean replaceable() {
        return !Files.exists(path, LinkOption.NOFOLLOW_LINKS) || Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS);
    }

    private Path draft() {
        return path.resolveSibling(".fleetpoint-" + UUID.randomUUID() + ".part");
    }

    private String cannotWrite(IOException e) {
        String why = e instanceof FileSystemException refusal ? refusal.getReason() : e.getMessage();
        if (e instanceof NoSuchFileException) {
            why = "its directory does not exist";
        } else if (e instanceof AccessDeniedException) {
            why = "permission denied";
        }
        return "cannot write " + option + " " + Text.quote(path.toString()) + ": " + why;
    }

    /** What goes into the file. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }
}
