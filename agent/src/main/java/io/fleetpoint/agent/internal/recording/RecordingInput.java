package io.fleetpoint.agent.internal.recording;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Reads a recording's bytes and numbers through a small buffer. */
final class RecordingInput {
    /** The longest form of a number: eight bytes of seven bits, and one of eight. */
    static final int LONGEST_NUMBER = 9;

    private final FileChannel file;
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16).limit(0);
    private long bufferStart;

    RecordingInput(FileChannel file) {
        this.file = file;
    }

    long position() {
        return bufferStart + buffer.position();
    }

    void seek(long position) {
        if (position >= bufferStart && position <= bufferStart + buffer.limit()) {
            buffer.position((int) (position - bufferStart));
        } else {
            bufferStart = position;
            buffer.limit(0);
        }
    }

    int readByte() throws IOException {
        fill();
        return buffer.get() & 0xff;
    }

    long readNumber() throws IOException {
        long value = 0;
        for (int i = 0; i < LONGEST_NUMBER - 1; i++) {
            int next = readByte();
            value |= (next & 0x7fL) << (7 * i);
            if (next < 0x80) {
                return value;
            }
        }
        return value | (long) readByte() << 56;
    }

    /** Copies the bytes in the range, and is then at its end. */
    void copy(long from, long to, OutputStream out) throws IOException {
        seek(from);
        while (position() < to) {
            fill();
            int count = (int) Math.min(buffer.remaining(), to - position());
            out.write(buffer.array(), buffer.position(), count);
            buffer.position(buffer.position() + count);
        }
    }

    private void fill() throws IOException {
        if (!buffer.hasRemaining()) {
            bufferStart = position();
            int count = file.read(buffer.clear(), bufferStart);
            buffer.flip();
            if (count <= 0) {
                throw new EOFException("the recording ends too early");
            }
        }
    }
}
