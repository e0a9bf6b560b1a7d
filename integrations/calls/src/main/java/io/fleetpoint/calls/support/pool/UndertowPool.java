package io.fleetpoint.calls.support.pool;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;

/** The task threads of Undertow's XNIO worker. */
record UndertowPool(ReflectedObject tasks) implements ServerPool {
    static final String REQUEST = "io.undertow.servlet.spec.HttpServletRequestImpl";

    static Found find(ReflectedObject request) {
        ReflectedObject executor = request.get("getServletContext")
                .get("getDeployment")
                .find("getExecutor")
                .orElseGet(() -> request.get("getExchange").get("getConnection").get("getWorker"));
        return new Found((Executor) executor.object(), () -> open(executor));
    }

    private static ServerPool open(ReflectedObject executor) {
        if (executor.object() instanceof ThreadPoolExecutor pool) {
            return new JdkPool(pool);
        } else if (ServerPool.onVirtualThread()) {
            return VIRTUAL;
        }
        ServerPool pool = new UndertowPool(executor.field("taskPool"));
        if (pool.size() <= 0) {
            throw new IllegalStateException("the XNIO worker's executor has no size to change");
        }
        return pool;
    }

    @Override
    public int size() {
        return tasks.number("getMaximumPoolSize");
    }

    @Override
    public void resizeBy(int threads) {
        int most = PoolSizes.changed(size(), threads);
        int core = Math.max(0, Math.min(most, tasks.number("getCorePoolSize") + threads));
        if (threads > 0) {
            tasks.call("setMaximumPoolSize", most);
            tasks.call("setCorePoolSize", core);
        } else {
            tasks.call("setCorePoolSize", core);
            tasks.call("setMaximumPoolSize", most);
        }
    }
}
