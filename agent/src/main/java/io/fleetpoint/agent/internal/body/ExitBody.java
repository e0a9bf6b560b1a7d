package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import java.util.Map;
import java.util.Optional;

/** {@code exit}: answers first, since nobody could afterwards. The host's shutdown hooks run as usual. */
final class ExitBody implements Body {
    @Override
    public Result run(Job job) {
        int status = Integer.parseInt(job.params().getOrDefault("status", "0"));
        return new Result(
                Result.Outcome.SUCCEEDED,
                "it is exiting",
                Map.of("status", status),
                null,
                Optional.of(() -> exit(status)));
    }

    @SuppressWarnings("SystemExitOutsideMain") // It is what the operation is for.
    private static void exit(int status) {
        System.exit(status);
    }
}
