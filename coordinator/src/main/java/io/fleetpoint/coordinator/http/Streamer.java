package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Writes large answers off the loop, a few at a time, and no faster than their clients read. */
final class Streamer implements AutoCloseable {
    private static final int AT_ONCE = 4;
    private static final int MAX_WAITING = 2048;
    private static final int CHUNK_BYTES = 64 << 10;
    private static final long STALL_SECONDS = 30;

    private final ExecutorService writers = new ThreadPoolExecutor(
            AT_ONCE, AT_ONCE, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(MAX_WAITING), task -> {
                Thread thread = new Thread(task, "fleetpoint-result-writer");
                thread.setDaemon(true);
                return thread;
            });

    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Nothing is sent until the first chunk is full, so an early failure is still answered as a problem. */
    Future<Void> send(Call call, String contentType, Content content) {
        Context context = call.context();
        HttpServerResponse response = call.routing().response();
        Chunks out = new Chunks(context, response, contentType);
        try {
            return Future.fromCompletionStage(CompletableFuture.runAsync(() -> out.fill(content), writers), context)
                    .compose(written -> response.headWritten()
                            ? response.end(out.chunk)
                            : call.answer(200, contentType, out.chunk));
        } catch (RejectedExecutionException e) {
            throw new ProblemException(
                    429, MAX_WAITING + " results are already waiting to be written; try again shortly");
        }
    }

    @Override
    public void close() {
        writers.shutdownNow();
    }

    private static final class Chunks extends OutputStream {
        private final Context context;
        private final HttpServerResponse response;
        private final String contentType;
        private Buffer chunk = Buffer.buffer();

        Chunks(Context context, HttpServerResponse response, String contentType) {
            this.context = context;
            this.response = response;
            this.contentType = contentType;
        }

        void fill(Content content) {
            try {
                if (!response.closed()) {
                    content.writeTo(this);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void write(int value) throws IOException {
            chunk.appendByte((byte) value);
            sendIfFull();
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            chunk.appendBytes(bytes, offset, length);
            sendIfFull();
        }

        private void sendIfFull() throws IOException {
            if (chunk.length() < CHUNK_BYTES) {
                return;
            }
            Buffer full = chunk;
            chunk = Buffer.buffer();
            CompletableFuture<Void> sent = new CompletableFuture<>();
            context.runOnContext(ignored -> {
                if (!response.headWritten()) {
                    response.setChunked(true).putHeader("Content-Type", contentType);
                }
                response.write(full).onSuccess(sent::complete).onFailure(sent::completeExceptionally);
            });
            try {
                sent.get(STALL_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException("the server is stopping", e);
            } catch (ExecutionException | TimeoutException e) {
                throw new IOException("the client stopped reading", e);
            }
        }
    }
}
