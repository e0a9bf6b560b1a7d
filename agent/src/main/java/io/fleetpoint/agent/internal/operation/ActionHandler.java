package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.Action;
import io.fleetpoint.agent.ActionCall;
import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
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
public final class ActionHandler implements OperationHandler {
    private final Map<String, Registered> actions = new ConcurrentSkipListMap<>();

    /** The loader is the registering thread's, so that a handler finds its application's resources. */
    private record Registered(Action action, @Nullable ClassLoader loader) {}

    private record Call(String operationId, Map<String, String> params, int part, int parts) implements ActionCall {}

    public synchronized void register(String name, Action action) {
        if (actions.size() >= Names.MAX_ACTIONS) {
            throw new IllegalStateException("the agent has " + Names.MAX_ACTIONS + " actions already");
        }
        Registered registered = new Registered(action, Thread.currentThread().getContextClassLoader());
        if (actions.putIfAbsent(name, registered) != null) {
            throw new IllegalStateException("the agent already has an action named " + name);
        }
    }

    public List<String> names() {
        return List.copyOf(actions.keySet());
    }

    @Override
    public TaskResult run(Task task) {
        Map<String, String> params = new TreeMap<>(task.params());
        String name = Objects.requireNonNullElse(params.remove("name"), "");
        params.remove("parts");
        Registered registered = actions.get(name);
        if (registered == null) {
            return TaskResult.failed("this worker has no action " + Text.quote(name) + "; it has: "
                    + (actions.isEmpty() ? "none" : String.join(", ", names())));
        }
        Call call = new Call(
                Long.toString(task.operationId()),
                Collections.unmodifiableMap(params),
                Math.max(1, task.part()),
                Math.max(1, task.parts()));
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(registered.loader());
        try {
            return new TaskResult(
                    TaskResult.Outcome.SUCCEEDED,
                    Objects.requireNonNullElse(registered.action().run(call), ""),
                    Map.of(),
                    null);
        } catch (Exception e) {
            return TaskResult.failed(e.toString());
        } finally {
            thread.setContextClassLoader(own);
        }
    }
}
