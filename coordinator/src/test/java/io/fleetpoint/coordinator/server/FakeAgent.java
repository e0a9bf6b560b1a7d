package io.fleetpoint.coordinator.server;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.fleetpoint.proto.Link;
import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
import io.fleetpoint.proto.dump.Jvm;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.GateState;
import io.fleetpoint.proto.link.Heartbeat;
import io.fleetpoint.proto.link.Hello;
import io.fleetpoint.proto.link.Run;
import io.fleetpoint.proto.link.Standing;
import io.fleetpoint.proto.link.Straggler;
import io.fleetpoint.proto.link.Stragglers;
import io.fleetpoint.proto.link.Ticket;
import io.fleetpoint.proto.link.ToAgent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.zip.GZIPOutputStream;

/** An idle agent with one gate, {@code work}. It obeys safepoints, and leaves bodies to the test. */
final class FakeAgent implements WebSocket.Listener, AutoCloseable {
    final CompletableFuture<Integer> closed = new CompletableFuture<>();
    final List<ToAgent> heard = new CopyOnWriteArrayList<>();
    final WebSocket socket;
    volatile boolean busy;

    private final TestServer server;
    private final String name;
    private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
    private final BlockingQueue<Run> runs = new LinkedBlockingQueue<>();
    private final Set<Ticket> tickets = ConcurrentHashMap.newKeySet();
    private CompletableFuture<?> sending = CompletableFuture.completedFuture(null);
    private volatile long safepoint;

    /** Connects, and says nothing. */
    FakeAgent(TestServer server, String name) {
        this(server, name, "unused");
    }

    private FakeAgent(TestServer server, String name, String token) {
        this.server = server;
        this.name = name;
        socket = TestServer.HTTP
                .newWebSocketBuilder()
                .header("Authorization", "Bearer " + token)
                .buildAsync(URI.create(server.url().replace("http", "ws") + Link.PATH), this)
                .join();
    }

    static FakeAgent join(TestServer server, String name) {
        return join(server, name, "unused");
    }

    static FakeAgent join(TestServer server, String name, String token) {
        FakeAgent agent = dial(server, name, token);
        agent.awaitFrame(ToAgent::hasWelcome);
        return agent;
    }

    static FakeAgent dial(TestServer server, String name, String token) {
        FakeAgent agent = new FakeAgent(server, name, token);
        agent.send(FromAgent.newBuilder()
                .setHello(Hello.newBuilder()
                        .setInstanceId(name)
                        .setName(name)
                        .putLabels("app", "bank")
                        .setMaxPauseMillis(120_000)
                        .setAttempt(1)
                        .setHeartbeat(agent.heartbeat())));
        return agent;
    }

    void awaitFrame(Predicate<ToAgent> wanted) {
        await().pollInterval(Duration.ofMillis(5)).until(() -> heard.stream().anyMatch(wanted));
    }

    Ticket nextRun() throws InterruptedException {
        return requireNonNull(runs.poll(30, TimeUnit.SECONDS), "no RUN arrived").getTicket();
    }

    void finish(Ticket ticket) {
        send(FromAgent.newBuilder()
                .setDone(Done.newBuilder()
                        .setTicket(ticket)
                        .setOutcome(Done.Outcome.SUCCEEDED)
                        .setHasPayload(true)));
    }

    TestServer.Answer upload(Ticket ticket, byte[] payload, byte[] checksummed) throws NoSuchAlgorithmException {
        String checksum =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(checksummed));
        return server.send(
                        "PUT",
                        Link.RESULTS_PATH + ticket.getOperationId() + "/" + name,
                        HttpRequest.BodyPublishers.ofByteArray(payload),
                        Link.CHECKSUM_HEADER,
                        checksum)
                .join();
    }

    /** Threads named worker-0 and so on, whose names end in noise so that many of them make a large payload. */
    static byte[] dump(int threads) throws IOException {
        Random noise = new Random(1);
        Dump.Builder dump = Dump.newBuilder()
                .setJvm(Jvm.newBuilder().setName("test"))
                .setLiveThreads(threads)
                .addFrames(Frame.newBuilder().setClassName("bank.Teller").setMethod("count"))
                .addStacks(CallStack.newBuilder().addFrames(0));
        for (int i = 0; i < threads; i++) {
            dump.addThreads(DumpedThread.newBuilder()
                    .setId(i + 1L)
                    .setState(DumpedThread.State.RUNNABLE)
                    .setName("worker-" + i + "-" + new UUID(noise.nextLong(), noise.nextLong())));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(bytes)) {
            dump.build().writeTo(zip);
        }
        return bytes.toByteArray();
    }

    synchronized void send(FromAgent.Builder frame) {
        ByteBuffer bytes = ByteBuffer.wrap(frame.build().toByteArray());
        sending = sending.thenCompose(sent -> socket.sendBinary(bytes, true));
    }

    private Heartbeat.Builder heartbeat() {
        return Heartbeat.newBuilder()
                .setSafepointId(safepoint)
                .addGates(GateState.newBuilder().setName("work").setWaiting(3));
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
        partial.writeBytes(ByteString.copyFrom(data).toByteArray());
        if (last) {
            try {
                obey(ToAgent.parseFrom(partial.toByteArray()));
            } catch (InvalidProtocolBufferException e) {
                closed.completeExceptionally(e);
            }
            partial.reset();
        }
        from.request(1);
        return null;
    }

    private void obey(ToAgent frame) {
        switch (frame.getBodyCase()) {
            case WELCOME, PONG ->
                CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS)
                        .execute(() -> send(FromAgent.newBuilder().setHeartbeat(heartbeat())));
            case CLOSE ->
                stand(frame.getClose().getSafepointId(), 0, frame.getClose().getLeaseMillis());
            case RENEW ->
                stand(
                        frame.getRenew().getSafepointId(),
                        frame.getRenew().getRound(),
                        frame.getRenew().getLeaseMillis());
            case RESUME -> resume(frame.getResume().getSafepointId());
            case RUN -> {
                if (tickets.add(frame.getRun().getTicket())) {
                    runs.add(frame.getRun());
                }
            }
            default -> {}
        }
        heard.add(frame);
    }

    private void stand(long id, long round, long leaseMillis) {
        safepoint = id;
        send(FromAgent.newBuilder()
                .setStanding(Standing.newBuilder()
                        .setSafepointId(id)
                        .setRound(round)
                        .setPhase(busy ? Standing.Phase.DRAINING : Standing.Phase.SEALED)
                        .setLeftNanos(leaseMillis * 1_000_000)));
    }

    private void resume(long id) {
        safepoint = 0;
        if (busy) {
            send(FromAgent.newBuilder()
                    .setStragglers(Stragglers.newBuilder()
                            .setSafepointId(id)
                            .setTotal(1)
                            .addStragglers(Straggler.newBuilder()
                                    .setGate("work")
                                    .setThread("teller")
                                    .addStack("bank.Teller.count"))));
        }
        send(FromAgent.newBuilder()
                .setAccount(Account.newBuilder()
                        .setSafepointId(id)
                        .setEnding(Account.HoldEnd.RESUMED)
                        .setUnbroken(!busy)
                        .addGates("work")));
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        closed.complete(status);
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        closed.complete(-1);
    }

    @Override
    public void close() {
        socket.abort();
    }
}
