package io.fleetpoint.calls.support.pool;

import io.fleetpoint.agent.ExpandablePool;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Finds the pool of each thread that serves a request, and adds it to the agent before the request can wait anywhere. */
public final class ContainerThreads implements AutoCloseable {
    /** How many of a backlog are let in at once where the container sets no limit. */
    private static final int UNBOUNDED_PACE = 256;

    private static final int MAX_WRAPPERS = 64;

    /** Stands for the executor of a container that is not known. */
    private static final Object UNKNOWN = new Object();

    private final Fleetpoint agent;
    private final @Nullable Gate http;
    private final OptionalInt limit;
    private final UnknownPool unknown;

    /** The thread's executor. It is never an object of the application's, which a container's thread would keep alive. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Object> executor = new ThreadLocal<>();

    private final Map<Object, ExpandablePool> pools = new ConcurrentHashMap<>();
    private int pace;

    /**
     * Knows no pool yet.
     *
     * @param http the gate to release at the pools' pace, unless requests have none
     * @param limit how many of a pool's threads may wait at all gates together, if the user has said
     */
    public ContainerThreads(Fleetpoint agent, @Nullable Gate http, OptionalInt limit) {
        if (limit.orElse(0) < 0) {
            throw new IllegalArgumentException("the waiting limit must be 0 or more, not " + limit.getAsInt());
        }
        this.agent = agent;
        this.http = http;
        this.limit = limit;
        this.unknown = new UnknownPool(limit);
    }

    /** Call it on the thread that serves this servlet request. It looks only at a thread's first. */
    public void noteServingThread(Object request) {
        if (executor.get() != null) {
            return;
        }
        try {
            ServerPool.Found found = find(unwrap(new ReflectedObject(request)));
            if (!pools.containsKey(found.executor())) {
                add(found);
            }
            executor.set(found.executor());
        } catch (RuntimeException | LinkageError e) {
            executor.set(UNKNOWN);
            // A virtual thread takes nothing from a pool, so the JVM's own limit is enough.
            if (limit.isPresent() || !ServerPool.onVirtualThread()) {
                addUnknown(e);
            }
        }
    }

    private static ReflectedObject unwrap(ReflectedObject wrapped) {
        ReflectedObject request = wrapped;
        for (int depth = 0; depth < MAX_WRAPPERS && request.is(".servlet.ServletRequestWrapper"); depth++) {
            request = request.get("getRequest");
        }
        return request;
    }

    private static ServerPool.Found find(ReflectedObject request) {
        if (request.is(TomcatPool.REQUEST)) {
            return TomcatPool.find(request);
        } else if (request.is(UndertowPool.REQUEST)) {
            return UndertowPool.find(request);
        } else if (JettyPool.serves(request)) {
            return JettyPool.find(request);
        }
        throw new IllegalStateException(request.object().getClass().getName() + " is of an unknown container");
    }

    private synchronized void add(ServerPool.Found found) {
        Executor own = found.executor();
        if (pools.containsKey(own)) {
            return;
        }
        pools.keySet().stream()
                .filter(known -> known instanceof ExecutorService service && service.isShutdown())
                .forEach(this::remove);
        ServerPool pool = found.open().get();
        var expanding =
                new ExpandingServerPool(own, pool, () -> executor.get() == own, limit.orElse(Integer.MAX_VALUE));
        pace = Math.max(pace, pool.size() >= PoolSizes.AMPLE ? UNBOUNDED_PACE : pool.size());
        if (http != null) {
            http.releasePace(pace);
        }
        agent.addPool(expanding);
        pools.put(own, expanding);
    }

    private synchronized void addUnknown(Throwable why) {
        unknown.addCurrentThread();
        if (pools.putIfAbsent(UNKNOWN, unknown) != null) {
            return;
        }
        String warning =
                limit.isPresent() ? "" : "few requests can wait unless a waiting limit is set: " + why.getMessage();
        try {
            agent.addPool(unknown);
        } catch (IllegalStateException tooManyPools) {
            warning = "waiting requests may take all of the container's threads: " + tooManyPools.getMessage();
        }
        if (http != null && !warning.isEmpty()) {
            http.warn(warning);
        }
    }

    private void remove(Object known) {
        ExpandablePool pool = pools.remove(known);
        if (pool != null) {
            agent.removePool(pool);
        }
    }

    /** Requests that still wait give their threads back as they go on. */
    @Override
    public synchronized void close() {
        pools.keySet().forEach(this::remove);
    }
}
