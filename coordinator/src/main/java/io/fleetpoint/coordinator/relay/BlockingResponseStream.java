package io.fleetpoint.coordinator.relay;

import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A response's body for a thread that may block. It asks for one chunk at a time, so a slow reader slows the sender. */
final class BlockingResponseStream extends InputStream {
    private static final long STALL_SECONDS = 10;

    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final Context context;
    private final HttpClientResponse response;
    private Buffer chunk = Buffer.buffer(0);
    private int position;
    private boolean ended;

    /** The end has neither. */
    private record Arrival(@Nullable Buffer chunk, @Nullable Throwable failure) {}

    /** Call this on the context, as soon as the response arrives. */
    BlockingResponseStream(Context context, HttpClientResponse response) {
        this.context = context;
        this.response = response;
        response.pause();
        response.handler(bytes -> arrivals.add(new Arrival(bytes, null)));
        response.exceptionHandler(failure -> arrivals.add(new Arrival(null, failure)));
        response.endHandler(end -> arrivals.add(new Arrival(null, null)));
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? chunk.getUnsignedByte(position++) : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, chunk.length() - position);
        chunk.getBytes(position, position + count, into, offset);
        position += count;
        return count;
    }

    private boolean hasMore() throws IOException {
        while (!ended && position == chunk.length()) {
            context.runOnContext(ignored -> response.fetch(1));
            Buffer next = next().chunk();
            if (next == null) {
                ended = true;
            } else {
                chunk = next;
                position = 0;
            }
        }
        return !ended;
    }

    private Arrival next() throws IOException {
        try {
            Arrival arrival = arrivals.poll(STALL_SECONDS, TimeUnit.SECONDS);
            if (arrival == null || arrival.failure() != null) {
                throw new IOException("the node that has it stopped sending");
            }
            return arrival;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the server is stopping", e);
        }
    }

    @Override
    public void close() {
        if (!ended) {
            ended = true;
            context.runOnContext(ignored -> response.request().reset());
        }
    }
}
