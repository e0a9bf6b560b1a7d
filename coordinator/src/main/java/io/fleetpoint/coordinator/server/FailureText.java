package io.fleetpoint.coordinator.server;

import io.fleetpoint.proto.Text;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Says in one line why something failed. */
final class FailureText {
    private FailureText() {}

    static String describe(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        // These exceptions' messages are only a path or a number.
        if (cause instanceof NoSuchFileException) {
            return "no such file or directory";
        } else if (cause instanceof AccessDeniedException) {
            return "permission denied";
        } else if (cause instanceof FileAlreadyExistsException) {
            return "it is not a directory";
        } else if (cause instanceof CharacterCodingException) {
            return "it is not UTF-8 text";
        }
        String message =
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        return Text.oneLine(Text.clip(message.strip().replaceAll("\\s+", " "), 400));
    }
}
