package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.dump.Frame;
import io.fleetpoint.proto.dump.LockObject;
import java.util.regex.Pattern;

/** Frames and locks in words. */
final class Frames {
    private static final int NATIVE_LINE = -2;

    /** The parts of a generated class's name that depend on the order or the address at which it was loaded. */
    private static final Pattern GENERATED = Pattern.compile("/0x\\p{XDigit}++$|(?<=\\$\\$Lambda)\\$\\d++"
            + "|(?<=\\$Proxy|^jdk\\.proxy|GeneratedMethodAccessor|GeneratedConstructorAccessor)\\d++");

    private Frames() {}

    /** The frame as it reads in every JVM that runs the same code. */
    static String normalised(Frame frame) {
        return normalisedClass(frame.getClassName()) + "." + frame.getMethod() + "(" + source(frame) + ")";
    }

    static String normalisedClass(String name) {
        return GENERATED.matcher(name).replaceAll("");
    }

    /** The frame as jstack prints it. */
    static String exact(Frame frame) {
        String module = frame.getModule().isEmpty() ? "" : frame.getModule() + "/";
        return frame.getClassName() + "." + frame.getMethod() + "(" + module + source(frame) + ")";
    }

    /** The lock as {@link Object#toString} would name it. */
    static String lock(LockObject lock) {
        return lock.getClassName() + "@" + Integer.toHexString(lock.getIdentityHash());
    }

    /** A thread's name between quotes that nothing in it can close. */
    static String quoted(String threadName) {
        return '"' + Text.oneLine(threadName).replace("\"", "\\u0022") + '"';
    }

    private static String source(Frame frame) {
        if (frame.getLine() == NATIVE_LINE) {
            return "Native Method";
        }
        if (frame.getFile().isEmpty()) {
            return "Unknown Source";
        }
        return frame.getLine() < 0 ? frame.getFile() : frame.getFile() + ":" + frame.getLine();
    }
}
