package io.fleetpoint.agent.internal.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.proto.Link;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class FrameReaderTest {
    /** The edges of the three ways to write a length. */
    private static final int[] LENGTHS = {0, 1, 125, 126, 127, 65_535, 65_536};

    private final ByteArrayOutputStream stream = new ByteArrayOutputStream();

    @Property(seed = "1", tries = 200)
    void joinsFragmentsOfAnyLengthWithPingsBetweenThem(
            @ForAll @Size(min = 1, max = 8) List<@IntRange(max = 6) Integer> kinds, @ForAll long seed)
            throws IOException {
        stream.reset();
        Random random = new Random(seed);
        List<byte[]> messages = new ArrayList<>();
        List<byte[]> pings = new ArrayList<>();
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        int opcode = 2;
        for (int i = 0; i < kinds.size(); i++) {
            byte[] data = bytes(random, LENGTHS[kinds.get(i)]);
            boolean last = i == kinds.size() - 1 || random.nextBoolean();
            frame(last ? 0x80 | opcode : opcode, data);
            message.writeBytes(data);
            opcode = last ? 2 : 0;
            if (last) {
                messages.add(message.toByteArray());
                message.reset();
            }
            if (random.nextBoolean()) {
                pings.add(bytes(random, random.nextInt(126)));
                frame(0x89, pings.get(pings.size() - 1));
            }
        }
        List<byte[]> read = new ArrayList<>();
        List<byte[]> pinged = new ArrayList<>();
        assertThatThrownBy(() -> readAll(stream.toByteArray(), read, pinged)).hasMessage("it closed the connection");
        assertThat(Arrays.deepEquals(read.toArray(), messages.toArray()))
                .as("the messages")
                .isTrue();
        assertThat(Arrays.deepEquals(pinged.toArray(), pings.toArray()))
                .as("the pings")
                .isTrue();
    }

    @Property(seed = "2", tries = 1000)
    void garbleAfterAnyOpcodeEndsInAnIoException(
            @ForAll @IntRange(max = 10) int opcode, @ForAll boolean last, @ForAll byte[] rest) {
        stream.reset();
        stream.write(last ? 0x80 | opcode : opcode);
        stream.writeBytes(rest);
        assertThatThrownBy(() -> readAll(stream.toByteArray(), new ArrayList<>(), new ArrayList<>()))
                .isInstanceOf(IOException.class);
    }

    @Property(seed = "3", tries = 100)
    void refusesAnOversizedMessageByItsClaimedLength(@ForAll long length) throws IOException {
        stream.reset();
        frame(2, new byte[1]);
        stream.writeBytes(new byte[] {(byte) 0x80, 127});
        new DataOutputStream(stream).writeLong(length < 0 ? length : Math.max(length, Link.MAX_FRAME_BYTES));
        assertThatThrownBy(() -> readAll(stream.toByteArray(), new ArrayList<>(), new ArrayList<>()))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("more than");
    }

    private static void readAll(byte[] input, List<byte[]> messages, List<byte[]> pings) throws IOException {
        FrameReader reader = new FrameReader(new ByteArrayInputStream(input), pings::add);
        // Every frame takes at least two bytes, so the input ends before this loop does.
        for (int frames = 0; frames <= input.length; frames++) {
            reader.read().ifPresent(messages::add);
        }
    }

    private void frame(int first, byte[] data) throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        out.write(first);
        if (data.length < 126) {
            out.write(data.length);
        } else if (data.length < 65_536) {
            out.write(126);
            out.writeShort(data.length);
        } else {
            out.write(127);
            out.writeLong(data.length);
        }
        out.write(data);
    }

    private static byte[] bytes(Random random, int length) {
        byte[] data = new byte[length];
        random.nextBytes(data);
        return data;
    }
}
