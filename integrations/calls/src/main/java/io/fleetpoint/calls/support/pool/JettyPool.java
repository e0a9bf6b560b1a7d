package io.fleetpoint.calls.support.pool;

import java.util.Collection;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;

/** The executor of a Jetty connector, and the limit on its connections. */
record JettyPool(ServerPool threads, int waitingLimit) implements ServerPool {
    static boolean serves(ReflectedObject request) {
        return request.object().getClass().getName().startsWith("org.eclipse.jetty.");
    }

    static Found find(ReflectedObject request) {
        ReflectedObject connector = (request.has("getHttpChannel")
                        ? request.get("getHttpChannel")
                        : request.get("getRequest").get("getConnectionMetaData"))
                .get("getConnector");
        ReflectedObject executor = servingExecutor(connector.get("getExecutor"));
        return new Found((Executor) executor.object(), () -> new JettyPool(threads(executor), waitingLimit(connector)));
    }

    /** A pool of platform threads may hand its requests on to virtual ones. */
    private static ReflectedObject servingExecutor(ReflectedObject executor) {
        return ServerPool.onVirtualThread()
                        && !executor.is(".VirtualThreadPool")
                        && executor.has("getVirtualThreadsExecutor")
                ? executor.find("getVirtualThreadsExecutor").orElse(executor)
                : executor;
    }

    private static ServerPool threads(ReflectedObject executor) {
        if (executor.is(".QueuedThreadPool")) {
            return new JettyQueuedPool(executor);
        } else if (executor.is(".VirtualThreadPool")) {
            return beans(executor)
                    .filter(bean -> bean.object() instanceof Semaphore)
                    .<ServerPool>map(permits -> new Permits(executor, (Semaphore) permits.object()))
                    .findFirst()
                    .orElse(VIRTUAL);
        } else if (executor.is(".ExecutorThreadPool")
                && executor.field("_executor").object() instanceof ThreadPoolExecutor pool) {
            return new JdkPool(pool);
        } else if (ServerPool.onVirtualThread()) {
            return VIRTUAL;
        }
        throw new IllegalStateException(executor.object().getClass().getName() + " has no size to change");
    }

    /** Jetty has no limit on connections unless it is given one, and that one takes no notice of being raised. */
    private static int waitingLimit(ReflectedObject connector) {
        return Stream.concat(beans(connector), beans(connector.get("getServer")))
                .filter(bean -> bean.is("ConnectionLimit"))
                .mapToInt(limit -> limit.number(
                        limit.has("getMaxConnections") ? "getMaxConnections" : "getMaxNetworkConnectionCount"))
                .map(PoolSizes::mostOf)
                .min()
                .orElse(Integer.MAX_VALUE);
    }

    private static Stream<ReflectedObject> beans(ReflectedObject container) {
        return ((Collection<?>) container.get("getBeans").object()).stream().map(ReflectedObject::new);
    }

    @Override
    public int size() {
        return threads.size();
    }

    @Override
    public void resizeBy(int change) {
        threads.resizeBy(change);
    }

    /** A running {@code VirtualThreadPool} refuses a new limit, but the semaphore that enforces it takes permits. */
    private record Permits(ReflectedObject pool, Semaphore semaphore) implements ServerPool {
        @Override
        public int size() {
            return pool.number(pool.has("getMaxConcurrentTasks") ? "getMaxConcurrentTasks" : "getMaxThreads");
        }

        @Override
        public void resizeBy(int threads) {
            if (size() >= PoolSizes.AMPLE) {
                return;
            }
            if (threads > 0) {
                semaphore.release(threads);
            } else if (!semaphore.tryAcquire(-threads)) {
                ((Executor) pool.get("getVirtualThreadsExecutor").object()).execute(() -> {
                    for (int taken = 0; taken < -threads; taken++) {
                        semaphore.acquireUninterruptibly();
                    }
                });
            }
        }
    }
}
