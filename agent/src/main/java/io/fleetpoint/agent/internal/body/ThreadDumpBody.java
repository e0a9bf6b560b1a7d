package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.dump.ThreadDumper;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Payload;
import io.fleetpoint.agent.internal.protocol.Result;

/** {@code thread-dump}. */
final class ThreadDumpBody implements Body {
    @Override
    public Result run(Job job) {
        return Result.succeeded(Payload.of(ThreadDumper.capture(job.params())));
    }
}
