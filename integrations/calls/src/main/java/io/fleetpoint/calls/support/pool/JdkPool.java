package io.fleetpoint.calls.support.pool;

import java.util.concurrent.ThreadPoolExecutor;

/** The JDK's executor, which queues work rather than grow past its core size. */
record JdkPool(ThreadPoolExecutor pool) implements ServerPool {
    @Override
    public int size() {
        return pool.getMaximumPoolSize();
    }

    @Override
    public void resizeBy(int threads) {
        int most = PoolSizes.changed(size(), threads);
        int core = Math.max(0, Math.min(most, pool.getCorePoolSize() + threads));
        if (threads > 0) {
            pool.setMaximumPoolSize(most);
            pool.setCorePoolSize(core);
        } else {
            pool.setCorePoolSize(core);
            pool.setMaximumPoolSize(most);
        }
    }
}
