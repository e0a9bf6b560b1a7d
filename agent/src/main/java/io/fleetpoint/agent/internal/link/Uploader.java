package io.fleetpoint.agent.internal.link;

import io.fleetpoint.agent.internal.protocol.Payload;
import io.fleetpoint.agent.internal.protocol.Upload;
import io.fleetpoint.proto.Link;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Delivers a payload by HTTP PUT. */
public final class Uploader {
    private static final int ANSWER_MILLIS = 30_000;
    private static final int CHUNK_BYTES = 16_384;

    private Uploader() {}

    /**
     * Makes one attempt.
     *
     * @param progress called after each chunk, so that a stalled write can be told from a long one
     */
    public static Upload.Outcome put(HttpConnection connection, String instanceId, Upload upload, Runnable progress)
            throws IOException {
        Payload payload = upload.payload();
        String checksum = payload.sha256();
        connection.connect(ANSWER_MILLIS);
        connection.request(
                "PUT",
                Link.RESULTS_PATH + upload.operationId() + "/" + instanceId,
                "Content-Type: application/octet-stream",
                "Content-Length: " + payload.size(),
                Link.CHECKSUM_HEADER + ": " + checksum,
                "Connection: close");
        try {
            copy(payload, connection.out(), progress);
        } catch (IOException e) {
            // A coordinator may decline and hang up before it has read everything; its answer still counts.
            if (!connection.hasInput()) {
                throw e;
            }
        }
        return switch (ResponseHead.read(connection.in()).status()) {
            case 204 -> Upload.Outcome.STORED;
            case 410, 507 -> Upload.Outcome.DECLINED;
            default -> Upload.Outcome.FAILED;
        };
    }

    private static void copy(Payload payload, OutputStream out, Runnable progress) throws IOException {
        try (InputStream in = payload.open()) {
            byte[] chunk = new byte[CHUNK_BYTES];
            for (int read = in.read(chunk); read >= 0; read = in.read(chunk)) {
                out.write(chunk, 0, read);
                progress.run();
            }
        }
        out.flush();
    }
}
