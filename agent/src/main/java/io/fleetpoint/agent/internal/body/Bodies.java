package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.proto.Text;
import java.util.Map;
import java.util.Objects;

/** The operation types that this agent knows. */
public final class Bodies {
    private final Map<String, Body> byType = Map.of("thread-dump", new ThreadDumpBody());

    /** Runs the job's body. Whatever that throws becomes a failed result. */
    public Result run(Job job) {
        Body body = byType.get(job.type());
        if (body == null) {
            return Result.failed("this agent has no operation of type " + Text.quote(job.type()) + "; upgrade it");
        }
        try {
            return body.run(job);
        } catch (IllegalArgumentException | IllegalStateException e) {
            return Result.failed(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        } catch (Throwable e) {
            return Result.failed(e.toString());
        }
    }
}
