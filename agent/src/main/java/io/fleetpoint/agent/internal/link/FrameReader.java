package io.fleetpoint.agent.internal.link;

import io.fleetpoint.proto.Link;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a server's WebSocket frames (RFC 6455), and joins them into binary messages of bounded size. */
final class FrameReader {
    static final int FINAL = 0x80;
    static final int MASKED = 0x80;
    static final int CONTINUATION = 0;
    static final int BINARY = 2;
    static final int CLOSE = 8;
    static final int PING = 9;
    static final int PONG = 10;
    static final int MAX_SHORT_LENGTH = 125;
    static final int TWO_BYTE_LENGTH = 126;
    static final int EIGHT_BYTE_LENGTH = 127;
    private static final int RESERVED = 0x70;

    private final DataInputStream in;
    private final Consumer<byte[]> onPing;
    private @Nullable ByteArrayOutputStream fragments;

    FrameReader(InputStream in, Consumer<byte[]> onPing) {
        this.in = new DataInputStream(in);
        this.onPing = onPing;
    }

    /** Reads one frame, and returns the message that it completes, if any. */
    Optional<byte[]> read() throws IOException {
        int first = in.read();
        if (first < 0) {
            throw new EOFException("it closed the connection");
        }
        int second = in.readUnsignedByte();
        require((first & RESERVED) == 0 && (second & MASKED) == 0, "a frame with reserved bits or a mask");
        boolean last = (first & FINAL) != 0;
        int opcode = first & 0x0f;
        long length = second == EIGHT_BYTE_LENGTH
                ? in.readLong()
                : second == TWO_BYTE_LENGTH ? in.readUnsignedShort() : second;
        if (opcode == CLOSE) {
            throw new EOFException("it closed the link");
        }
        if (opcode == PING || opcode == PONG) {
            require(last && second <= MAX_SHORT_LENGTH, "an oversized or fragmented control frame");
            byte[] data = bytes(length);
            if (opcode == PING) {
                onPing.accept(data);
            }
            return Optional.empty();
        }
        require(opcode == (fragments == null ? BINARY : CONTINUATION), "a frame of an unexpected kind");
        int room = Link.MAX_FRAME_BYTES - (fragments == null ? 0 : fragments.size());
        require(length >= 0 && length <= room, "a message of more than " + Link.MAX_FRAME_BYTES + " bytes");
        return join(bytes(length), last);
    }

    private Optional<byte[]> join(byte[] data, boolean last) {
        if (last && fragments == null) {
            return Optional.of(data);
        }
        ByteArrayOutputStream message = fragments == null ? new ByteArrayOutputStream() : fragments;
        message.writeBytes(data);
        fragments = last ? null : message;
        return last ? Optional.of(message.toByteArray()) : Optional.empty();
    }

    private byte[] bytes(long length) throws IOException {
        byte[] data = new byte[(int) length];
        in.readFully(data);
        return data;
    }

    private static void require(boolean condition, String otherwise) throws ProtocolException {
        if (!condition) {
            throw new ProtocolException("it sent " + otherwise);
        }
    }
}
