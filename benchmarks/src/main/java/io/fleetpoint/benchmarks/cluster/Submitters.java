package io.fleetpoint.benchmarks.cluster;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Clients that each send a request and wait for its answer, on bare sockets because they share the nodes' cores. */
final class Submitters {
    private static final int CLIENTS = 128;
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    private Submitters() {}

    /** Submits the body until this many have been accepted, each with a key of its own, and returns how many a second. */
    static double submit(String url, String body, int count) throws InterruptedException, ExecutionException {
        AtomicInteger left = new AtomicInteger(count);
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        try {
            long start = System.nanoTime();
            Callable<Boolean> client = () -> client(URI.create(url), body, left);
            for (Future<Boolean> finished : threads.invokeAll(Collections.nCopies(CLIENTS, client))) {
                finished.get();
            }
            return count / ((System.nanoTime() - start) / 1e9);
        } finally {
            threads.shutdownNow();
        }
    }

    private static boolean client(URI url, String body, AtomicInteger left) throws IOException, InterruptedException {
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            while (left.getAndDecrement() > 0) {
                byte[] request = ("POST /v1/operations HTTP/1.1\r\nHost: " + url.getAuthority()
                                + "\r\nIdempotency-Key: " + UUID.randomUUID() + "\r\nContent-Length: " + body.length()
                                + "\r\n\r\n" + body)
                        .getBytes(StandardCharsets.UTF_8);
                for (int refusals = 0; !accepted(socket, in, request); refusals++) {
                    if (refusals == 600) {
                        throw new IOException("a request was refused for a minute");
                    }
                    Thread.sleep(100);
                }
            }
        }
        return true;
    }

    /** False for a full queue or an election, which a client waits out. */
    private static boolean accepted(Socket socket, InputStream in, byte[] request) throws IOException {
        socket.getOutputStream().write(request);
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("the coordinator closed the connection");
            }
            head.append((char) next);
        }
        Matcher length = LENGTH.matcher(head);
        byte[] answer = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
        int status = Integer.parseInt(head.substring(9, 12));
        if (status >= 300 && status != 429 && status != 503) {
            throw new IOException(status + ": " + new String(answer, StandardCharsets.UTF_8));
        }
        return status < 300;
    }
}
