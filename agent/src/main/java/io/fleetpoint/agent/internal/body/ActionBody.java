package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.Action;
import io.fleetpoint.agent.ActionCall;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.Text;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** {@code action}: runs a handler that the host has registered. Safe for any number of threads. */
public final class ActionBody implements Body {
    private final Map<String, Handler> handlers = new ConcurrentSkipListMap<>();

    /** The loader is the registering thread's, so that a handler finds its application's resources. */
    private record Handler(Action action, @Nullable ClassLoader loader) {}

    private record Call(String operationId, Map<String, String> params, int part, int parts) implements ActionCall {}

    public synchronized void register(String name, Action action) {
        if (handlers.size() >= Names.MAX_ACTIONS) {
            throw new IllegalStateException("the agent has " + Names.MAX_ACTIONS + " actions already");
        }
        Handler handler = new Handler(action, Thread.currentThread().getContextClassLoader());
        if (handlers.putIfAbsent(name, handler) != null) {
            throw new IllegalStateException("the agent already has an action named " + name);
        }
    }

    public List<String> names() {
        return List.copyOf(handlers.keySet());
    }

    @Override
    public Result run(Job job) {
        Map<String, String> params = new TreeMap<>(job.params());
        String name = Objects.requireNonNullElse(params.remove("name"), "");
        params.remove("parts");
        Handler handler = handlers.get(name);
        if (handler == null) {
            return Result.failed("this worker has no action " + Text.quote(name) + "; it has: "
                    + (handlers.isEmpty() ? "none" : String.join(", ", names())));
        }
        Call call = new Call(
                Long.toString(job.operationId()),
                Collections.unmodifiableMap(params),
                Math.max(1, job.part()),
                Math.max(1, job.parts()));
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(handler.loader());
        try {
            return new Result(
                    Result.Outcome.SUCCEEDED,
                    Objects.requireNonNullElse(handler.action().run(call), ""),
                    Map.of(),
                    null);
        } catch (Exception e) {
            return Result.failed(e.toString());
        } finally {
            thread.setContextClassLoader(own);
        }
    }
}
