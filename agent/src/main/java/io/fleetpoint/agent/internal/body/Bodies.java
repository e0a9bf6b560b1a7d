package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.dump.ThreadDumper;
import io.fleetpoint.agent.internal.gate.Gates;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Payload;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.agent.internal.scratch.Scratch;
import io.fleetpoint.proto.Risky;
import io.fleetpoint.proto.Text;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The operation types that this agent knows. */
public final class Bodies {
    private final ActionBody actions = new ActionBody();
    private final Map<String, String> labels;
    private final Set<String> allowed;
    private final Scratch scratch;
    private final Gates gates;

    /** {@code allowed} are the types that are off by default and that this worker runs. */
    public Bodies(Map<String, String> labels, Set<String> allowed, Scratch scratch, Gates gates) {
        this.gates = gates;
        this.labels = labels;
        this.allowed = allowed;
        this.scratch = scratch;
    }

    public ActionBody actions() {
        return actions;
    }

    /** A body's class loads only when it is asked for, so one that this runtime cannot link harms no other. */
    private @Nullable Body of(String type) {
        return switch (type) {
            case "thread-dump" ->
                job -> Result.succeeded(
                        Payload.of(new ThreadDumper(labels, scratch).capture(job.params(), job.deadlineNanos())));
            case "find-deadlocks" ->
                job -> Result.succeeded(
                        Payload.of(new ThreadDumper(labels, scratch).captureDeadlocks(job.deadlineNanos())));
            case "print-threads" -> PrintingBodies::threads;
            case "class-histogram" -> PrintingBodies::histogram;
            case "classloader-stats" -> PrintingBodies::classLoaders;
            case "jcmd" -> PrintingBodies::command;
            case "forecast-pause" -> new ForecastBody(gates);
            case "gc" -> new GcBody();
            case "heap-dump" -> new HeapDumpBody(scratch);
            case "jfr" -> new RecordingBody(scratch);
            case "rotate-logs" -> new RotateLogsBody();
            case "set-flag" -> new SetFlagBody();
            case "interrupt" -> new InterruptBody();
            case "exit" -> new ExitBody();
            case "action" -> actions;
            default -> null;
        };
    }

    /** Runs the job's body. Whatever that throws becomes a failed result. */
    public Result run(Job job) {
        if (Risky.TYPES.contains(job.type()) && !allowed.contains(job.type())) {
            return Result.failed(job.type() + " is off on this worker; list it in the worker's FLEETPOINT_ALLOW");
        }
        try {
            Body body = of(job.type());
            return body != null
                    ? body.run(job)
                    : Result.failed("this agent has no operation of type " + Text.quote(job.type()) + "; upgrade it");
        } catch (IllegalArgumentException | IllegalStateException e) {
            return Result.failed(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        } catch (NoClassDefFoundError e) {
            return Result.failed(
                    "this runtime lacks a module that " + job.type() + " needs, the one with " + e.getMessage());
        } catch (Throwable e) {
            return Result.failed(e.toString());
        }
    }
}
