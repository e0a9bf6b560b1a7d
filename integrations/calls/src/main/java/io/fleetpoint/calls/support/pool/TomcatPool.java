package io.fleetpoint.calls.support.pool;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;

/** Tomcat's executor, and the limits on connections of the connectors that use it. */
record TomcatPool(ServerPool threads, List<ReflectedObject> protocols) implements ServerPool {
    static final String REQUEST = "org.apache.catalina.connector.RequestFacade";

    static Found find(ReflectedObject request) {
        ReflectedObject connector = request.field("request").get("getConnector");
        ReflectedObject executor = connector.get("getProtocolHandler").get("getExecutor");
        return new Found(
                (Executor) executor.object(), () -> new TomcatPool(threads(executor), protocols(connector, executor)));
    }

    private static ServerPool threads(ReflectedObject executor) {
        if (executor.object() instanceof ThreadPoolExecutor pool) {
            return new JdkPool(pool);
        } else if (executor.has("getMaximumPoolSize")) {
            return new Maximum(executor, "MaximumPoolSize");
        } else if (executor.has("getMaxThreads")) {
            return new Maximum(executor, "MaxThreads");
        } else if (ServerPool.onVirtualThread()) {
            return VIRTUAL;
        }
        throw new IllegalStateException(executor.object().getClass().getName() + " has no size to change");
    }

    private static List<ReflectedObject> protocols(ReflectedObject connector, ReflectedObject executor) {
        return Arrays.stream((Object[])
                        connector.get("getService").get("findConnectors").object())
                .map(each -> new ReflectedObject(each).get("getProtocolHandler"))
                .filter(protocol -> protocol.call("getExecutor") == executor.object())
                .filter(protocol -> protocol.has("getMaxConnections"))
                .toList();
    }

    @Override
    public int size() {
        return threads.size();
    }

    @Override
    public void resizeBy(int change) {
        threads.resizeBy(change);
        for (ReflectedObject protocol : protocols) {
            int limit = protocol.number("getMaxConnections");
            if (limit > 0 && limit < PoolSizes.AMPLE) {
                protocol.call("setMaxConnections", PoolSizes.changed(limit, change));
                if (change > 0 && protocol.number("getConnectionCount") >= limit) {
                    protocol.findField("endpoint")
                            .flatMap(endpoint -> endpoint.findField("connectionLimitLatch"))
                            .ifPresent(TomcatPool::wakeAcceptor);
                }
            }
        }
    }

    /** An acceptor that has met the limit looks again only when a connection closes, so one is counted in and out. */
    private static void wakeAcceptor(ReflectedObject latch) {
        ((AtomicLong) latch.field("count").object()).incrementAndGet();
        latch.call("countDown");
    }

    private record Maximum(ReflectedObject executor, String property) implements ServerPool {
        @Override
        public int size() {
            return executor.number("get" + property);
        }

        @Override
        public void resizeBy(int threads) {
            executor.call("set" + property, PoolSizes.changed(size(), threads));
        }
    }
}
