package io.fleetpoint.agent.internal.recording;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One chunk's pool of strings. An event that is written in Java stores a repeated string there and only its id in
 * itself, so removing the event does not remove the string. Those that no remaining event uses are overwritten.
 */
final class PooledStrings {
    static final String TYPE = "java.lang.String";

    private static final int NULL = 0;
    private static final int EMPTY = 1;
    private static final int POOLED = 2;
    private static final int UTF8 = 3;
    private static final int CHARS = 4;
    private static final int LATIN1 = 5;

    private final RecordingInput in;
    private final Set<Long> used = new HashSet<>();

    PooledStrings(RecordingInput in) {
        this.in = in;
    }

    /** Reads an event's fields, which have these types, and notes the pooled strings among them. */
    void noteUses(List<String> fieldTypes) throws IOException {
        for (String type : fieldTypes) {
            switch (type) {
                case "boolean", "byte" -> in.seek(in.position() + 1);
                case "float" -> in.seek(in.position() + Float.BYTES);
                case "double" -> in.seek(in.position() + Double.BYTES);
                case TYPE -> {
                    int encoding = in.readByte();
                    if (encoding == POOLED) {
                        used.add(in.readNumber());
                    } else {
                        skipCharacters(encoding, length(encoding));
                    }
                }
                default -> in.readNumber();
            }
        }
    }

    /** Copies the pool that starts at the input's position, with its count. Its size stays the same. */
    void copyUsed(OutputStream out) throws IOException {
        long copied = in.position();
        for (long left = in.readNumber(); left > 0; left--) {
            long id = in.readNumber();
            int encoding = in.readByte();
            long length = length(encoding);
            if (used.contains(id)) {
                skipCharacters(encoding, length);
                continue;
            }
            in.copy(copied, in.position(), out);
            for (long i = 0; i < length; i++) {
                // A character of several bytes becomes an asterisk that is padded to as many.
                int bits = '*';
                while (in.readByte() >= 0x80 && encoding == CHARS) {
                    out.write(0x80 | bits);
                    bits = 0;
                }
                out.write(bits);
            }
            copied = in.position();
        }
        in.copy(copied, in.position(), out);
    }

    private long length(int encoding) throws IOException {
        return switch (encoding) {
            case NULL, EMPTY -> 0;
            case UTF8, CHARS, LATIN1 -> in.readNumber();
            default -> throw RecordingFilter.unknown("a string has the encoding " + encoding);
        };
    }

    private void skipCharacters(int encoding, long length) throws IOException {
        if (encoding == CHARS) {
            for (long i = 0; i < length; i++) {
                in.readNumber();
            }
        } else {
            in.seek(in.position() + length);
        }
    }
}
