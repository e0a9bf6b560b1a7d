package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.proto.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The operation types that this agent knows. */
public final class Bodies {
    private final ActionBody actions = new ActionBody();

    public ActionBody actions() {
        return actions;
    }

    /** A body's class loads only when it is asked for, so one that this runtime cannot link harms no other. */
    private @Nullable Body of(String type) {
        return switch (type) {
            case "thread-dump" -> new ThreadDumpBody();
            case "gc" -> new GcBody();
            case "action" -> actions;
            default -> null;
        };
    }

    /** Runs the job's body. Whatever that throws becomes a failed result. */
    public Result run(Job job) {
        try {
            Body body = of(job.type());
            return body != null
                    ? body.run(job)
                    : Result.failed("this agent has no operation of type " + Text.quote(job.type()) + "; upgrade it");
        } catch (IllegalArgumentException | IllegalStateException e) {
            return Result.failed(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        } catch (Throwable e) {
            return Result.failed(e.toString());
        }
    }
}
