package io.fleetpoint.harness.load;

import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.HttpClients;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;

/** Sends requests at a fixed rate whether or not earlier ones are answered, each once and on a new connection. */
public final class OpenLoopLoad implements AutoCloseable {
    /** What Kubernetes allows a probe by default. */
    private static final long PROBE_PATIENCE_MILLIS = 1000;

    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(60);
    private static final int PROBES_PER_SECOND = 10;

    /**
     * How one request went.
     *
     * @param number counts from 0, in the order of sending
     * @param millis from when it was due, so that a late sender hides nothing
     */
    public record Outcome(long number, Http.Reply reply, long millis) {}

    private final HttpClient client =
            HttpClients.builder().executor(Runnable::run).build();
    private final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong ended = new AtomicLong();
    private final Thread sender;
    private volatile boolean stopping;

    private OpenLoopLoad(int perSecond, LongFunction<HttpRequest.Builder> request) {
        sender = new Thread(() -> send(perSecond, request), "open-load");
        sender.setDaemon(true);
    }

    public static OpenLoopLoad requests(int perSecond, LongFunction<HttpRequest.Builder> request) {
        return new OpenLoopLoad(perSecond, request).start();
    }

    public static OpenLoopLoad probes(String url) {
        return requests(PROBES_PER_SECOND, number -> HttpRequest.newBuilder(URI.create(url)));
    }

    private OpenLoopLoad start() {
        sender.start();
        return this;
    }

    private void send(int perSecond, LongFunction<HttpRequest.Builder> request) {
        long startNanos = System.nanoTime();
        while (!stopping) {
            long number = sent.get();
            long dueNanos = startNanos + number * TimeUnit.SECONDS.toNanos(1) / perSecond;
            if (System.nanoTime() - dueNanos < 0) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
                continue;
            }
            sent.incrementAndGet();
            HttpRequest next = request.apply(number)
                    .header("Connection", "close")
                    .timeout(REQUEST_TIMEOUT)
                    .build();
            var unused = client.sendAsync(next, HttpResponse.BodyHandlers.ofString())
                    .whenComplete((response, failure) -> {
                        Http.Reply reply = failure == null
                                ? new Http.Reply(response.statusCode(), response.body())
                                : new Http.Reply(0, failure.toString());
                        outcomes.add(new Outcome(
                                number, reply, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - dueNanos)));
                        ended.incrementAndGet();
                    });
        }
    }

    /** Waits until this many more have been sent, and all but a few of those sent so far have ended. */
    public void awaitCaughtUp(int more) throws Exception {
        long target = sent.get() + more;
        Await.until("the load has caught up", () -> sent.get() >= target && sent.get() - ended.get() < 10);
    }

    public long sent() {
        return sent.get();
    }

    public List<Outcome> outcomes() {
        return List.copyOf(outcomes);
    }

    public List<Outcome> failures() {
        return outcomes.stream().filter(outcome -> !outcome.reply.isOk()).toList();
    }

    /** How many would have failed as Kubernetes probes: they had an error, or took over a second. */
    public long failedAsProbes() {
        return outcomes.stream()
                .filter(outcome -> !outcome.reply.isOk() || outcome.millis > PROBE_PATIENCE_MILLIS)
                .count();
    }

    public long longestMillis() {
        return outcomes.stream().mapToLong(Outcome::millis).max().orElse(0);
    }

    /** Lets the requests that are under way end. */
    @Override
    public void close() throws Exception {
        stopping = true;
        sender.join();
        Await.until("every request has ended", () -> ended.get() == sent.get());
    }
}
