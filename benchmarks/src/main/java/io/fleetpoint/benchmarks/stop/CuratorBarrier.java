package io.fleetpoint.benchmarks.stop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.barriers.DistributedDoubleBarrier;
import org.apache.curator.retry.RetryOneTime;

/** Curator's double barrier, which every worker enters and leaves. The workers are told to by a local call, at no cost. */
final class CuratorBarrier implements Baseline {
    private final List<CuratorFramework> clients = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private int rounds;

    CuratorBarrier(ZooKeeperEnsemble ensemble, int workers) throws InterruptedException {
        for (int i = 0; i < workers; i++) {
            CuratorFramework client = CuratorFrameworkFactory.newClient(ensemble.addresses(), new RetryOneTime(100));
            client.start();
            client.blockUntilConnected();
            clients.add(client);
        }
    }

    @Override
    public void stopAndResume() throws Exception {
        String path = "/barrier-" + rounds++;
        List<Callable<Boolean>> enter = new ArrayList<>();
        List<Callable<Boolean>> leave = new ArrayList<>();
        for (CuratorFramework client : clients) {
            DistributedDoubleBarrier barrier = new DistributedDoubleBarrier(client, path, clients.size());
            enter.add(() -> barrier.enter(1, TimeUnit.MINUTES));
            leave.add(() -> barrier.leave(1, TimeUnit.MINUTES));
        }
        // The recipe can hang if one worker leaves while another is still entering.
        runAll(enter);
        runAll(leave);
    }

    private void runAll(List<Callable<Boolean>> workers) throws Exception {
        for (Future<Boolean> passed : threads.invokeAll(workers)) {
            if (!passed.get()) {
                throw new IOException("a Curator worker did not get through");
            }
        }
    }

    @Override
    public void close() {
        clients.forEach(client -> threads.execute(client::close));
        threads.shutdown();
    }
}
