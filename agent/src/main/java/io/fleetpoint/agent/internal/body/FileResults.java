package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.agent.internal.scratch.FilePayload;
import io.fleetpoint.agent.internal.scratch.Scratch;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.util.Map;

/** The results of the types that produce a file. */
final class FileResults {
    private FileResults() {}

    /** Throws unless both disks could take a file of about this size. */
    static void requireRoom(Job job, Scratch scratch, long likelyBytes, long mostBytes) {
        if (likelyBytes > job.roomBytes()) {
            throw new IllegalStateException("it would be about " + Text.bytes(likelyBytes)
                    + ", and the coordinator has room for " + Text.bytes(job.roomBytes()));
        }
        scratch.requireRoom(mostBytes);
    }

    static Result of(FilePayload file) throws IOException {
        try {
            return new Result(
                    Result.Outcome.SUCCEEDED, "", Map.of("bytes", file.size(), "sha256", file.sha256()), file);
        } catch (IOException | RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }
}
