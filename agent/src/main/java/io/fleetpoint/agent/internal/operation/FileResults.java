package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import io.fleetpoint.agent.internal.scratch.FilePayload;
import io.fleetpoint.agent.internal.scratch.ScratchFolder;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.util.Map;

/** The results of the types that produce a file. */
final class FileResults {
    private FileResults() {}

    /** Throws unless both disks could take a file of about this size. */
    static void requireRoom(Task task, ScratchFolder scratch, long likelyBytes, long mostBytes) {
        if (likelyBytes > task.roomBytes()) {
            throw new IllegalStateException("it would be about " + Text.bytes(likelyBytes)
                    + ", and the coordinator has room for " + Text.bytes(task.roomBytes()));
        }
        scratch.requireRoom(mostBytes);
    }

    static TaskResult of(FilePayload file) throws IOException {
        try {
            return new TaskResult(
                    TaskResult.Outcome.SUCCEEDED, "", Map.of("bytes", file.size(), "sha256", file.sha256()), file);
        } catch (IOException | RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }
}
