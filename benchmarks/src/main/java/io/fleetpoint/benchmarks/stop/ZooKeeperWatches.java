package io.fleetpoint.benchmarks.stop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** The least that ZooKeeper needs: in each of two rounds one write, a persistent watch for each worker, and one write back from each. */
final class ZooKeeperWatches implements Baseline {
    private static final byte[] NOTHING = {};

    private final List<ZooKeeper> sessions = new ArrayList<>();
    private final Semaphore acks = new Semaphore(0);
    private final int workers;

    ZooKeeperWatches(ZooKeeperEnsemble ensemble, int workers) throws Exception {
        this.workers = workers;
        ZooKeeper controller = connect(ensemble);
        create(controller, "/command");
        create(controller, "/acks");
        for (int i = 0; i < workers; i++) {
            ZooKeeper worker = connect(ensemble);
            String ack = create(worker, "/acks/" + i);
            worker.addWatch(
                    "/command",
                    onChange(() -> worker.setData(ack, NOTHING, -1, (code, path, context, stat) -> {}, null)),
                    AddWatchMode.PERSISTENT);
        }
        controller.addWatch("/acks", onChange(acks::release), AddWatchMode.PERSISTENT_RECURSIVE);
    }

    private ZooKeeper connect(ZooKeeperEnsemble ensemble) throws IOException, InterruptedException {
        CountDownLatch connected = new CountDownLatch(1);
        ZooKeeper session = new ZooKeeper(ensemble.addresses(), 600_000, event -> connected.countDown());
        sessions.add(session);
        if (!connected.await(1, TimeUnit.MINUTES)) {
            throw new IOException("ZooKeeper did not start");
        }
        return session;
    }

    private static String create(ZooKeeper session, String path) throws KeeperException, InterruptedException {
        return session.create(path, NOTHING, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }

    private static Watcher onChange(Runnable action) {
        return event -> {
            if (event.getType() == Watcher.Event.EventType.NodeDataChanged) {
                action.run();
            }
        };
    }

    @Override
    public void stopAndResume() throws Exception {
        for (int round = 0; round < 2; round++) {
            sessions.get(0).setData("/command", NOTHING, -1, (code, path, context, stat) -> {}, null);
            if (!acks.tryAcquire(workers, 1, TimeUnit.MINUTES)) {
                throw new IOException("a ZooKeeper worker did not answer");
            }
        }
    }

    /** Each session takes a tenth of a second to close, so they do it side by side. */
    @Override
    public void close() {
        sessions.stream()
                .map(session -> CompletableFuture.runAsync(() -> end(session), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static void end(ZooKeeper session) {
        try {
            session.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
