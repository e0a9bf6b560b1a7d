package io.fleetpoint.agent.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.agent.internal.settings.Setting;
import io.fleetpoint.agent.internal.settings.SettingSources;
import io.fleetpoint.agent.internal.settings.Settings;
import io.fleetpoint.proto.Link;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Hello;
import io.fleetpoint.proto.link.Resume;
import io.fleetpoint.proto.link.Run;
import io.fleetpoint.proto.link.Ticket;
import io.fleetpoint.proto.link.ToAgent;
import io.fleetpoint.proto.link.Welcome;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A real agent whose JVM is taking its time to exit, against a scripted coordinator on loopback. */
class ExitTest {
    private static final int PATIENCE_MILLIS = 20_000;

    private ServerSocket server;
    private AgentRuntime agent;
    private Socket link;

    @BeforeEach
    void joinAndBeginToExit() throws Exception {
        server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
        server.setSoTimeout(PATIENCE_MILLIS);
        Map<Setting, String> given = Map.of(Setting.COORDINATOR, "http://127.0.0.1:" + server.getLocalPort());
        agent = AgentRuntime.start(Settings.read(new SettingSources(given, name -> null, name -> null), Map.of()));
        agent.gateSet().gate("a");
        acceptLink();
        send(ToAgent.newBuilder().setWelcome(Welcome.newBuilder().setHeartbeatMillis(3_600_000)));
        // Only a welcomed agent answers a command.
        send(ToAgent.newBuilder().setResume(Resume.newBuilder().setSafepointId(1)));
        await().pollInSameThread().until(() -> receive().hasAccount());
        agent.exit();
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        link.close();
        agent.close();
    }

    @Test
    void redialsWhenANodeHangsUpWithoutAWelcome() throws Exception {
        link.close();
        acceptLink();
        link.close();
        assertThat(acceptLink().hasGoodbye()).isTrue();
    }

    @Test
    void redialsWhenANodeNeverAnswersTheHandshake() throws Exception {
        link.close();
        try (Socket mute = server.accept()) {
            assertThat(head(mute)).contains("Upgrade: websocket");
            assertThat(acceptLink().hasGoodbye()).isTrue();
        }
    }

    @Test
    void stillDeliversAThreadDump() throws Exception {
        Run.Builder run = Run.newBuilder().setTicket(Ticket.newBuilder().setOperationId(7));
        send(ToAgent.newBuilder().setRun(run.setType("thread-dump").setTimeoutMillis(PATIENCE_MILLIS)));
        try (Socket upload = server.accept()) {
            assertThat(head(upload)).startsWith("PUT " + Link.RESULTS_PATH + "7/");
        }
    }

    private Hello acceptLink() throws Exception {
        link = server.accept();
        Matcher key = Pattern.compile("Sec-WebSocket-Key: (\\S+)").matcher(head(link));
        assertThat(key.find()).isTrue();
        byte[] salted = (key.group(1) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").getBytes(UTF_8);
        String accept = Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance("SHA-1").digest(salted));
        link.getOutputStream()
                .write(("HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: " + accept + "\r\n\r\n").getBytes(UTF_8));
        return receive().getHello();
    }

    private static String head(Socket socket) throws IOException {
        socket.setSoTimeout(PATIENCE_MILLIS);
        DataInputStream in = new DataInputStream(socket.getInputStream());
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            head.append((char) in.readUnsignedByte());
        }
        return head.toString();
    }

    private FromAgent receive() throws IOException {
        DataInputStream in = new DataInputStream(link.getInputStream());
        int length = in.readUnsignedShort() & 0x7f;
        byte[] data = new byte[length == 126 ? in.readUnsignedShort() : length];
        byte[] mask = in.readNBytes(4);
        for (int i = 0; i < data.length; i++) {
            data[i] = (byte) (in.readByte() ^ mask[i % 4]);
        }
        return FromAgent.parseFrom(data);
    }

    private void send(ToAgent.Builder frame) throws IOException {
        byte[] data = frame.setClusterId("one").build().toByteArray();
        link.getOutputStream().write(new byte[] {(byte) 0x82, (byte) data.length});
        link.getOutputStream().write(data);
    }
}
