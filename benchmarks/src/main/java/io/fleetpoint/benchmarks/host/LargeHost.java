package io.fleetpoint.benchmarks.host;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** A service of a given size. It prints a line when it has grown to that, and ends with its input. */
public final class LargeHost {
    private static final int VIRTUAL_DEPTH = 20;
    private static final int OBJECT_BYTES = 64;

    private LargeHost() {}

    /** The arguments are threads, the frames of each, megabytes of live objects, and virtual threads. */
    public static void main(String[] args) throws Exception {
        int threads = Integer.parseInt(args[0]);
        int depth = Integer.parseInt(args[1]);
        int virtual = Integer.parseInt(args[3]);
        List<byte[][]> live = new ArrayList<>();
        for (int megabytes = Integer.parseInt(args[2]); megabytes > 0; megabytes--) {
            live.add(new byte[(1 << 20) / (OBJECT_BYTES + 4)][OBJECT_BYTES - 16]);
        }
        CountDownLatch arrived = new CountDownLatch(threads + virtual);
        for (int i = 0; i < threads; i++) {
            Thread thread = new Thread(null, () -> descend(depth, arrived), "http-" + i, (256 << 10) + 200L * depth);
            thread.setDaemon(true);
            thread.start();
        }
        Runnable request = () -> descend(VIRTUAL_DEPTH, arrived);
        for (int i = 0; i < virtual; i++) {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, request);
        }
        arrived.await();
        System.out.println("ready");
        System.in.readAllBytes();
        System.out.println(live.size());
    }

    private static void descend(int depth, CountDownLatch arrived) {
        if (depth > 0) {
            descend(depth - 1, arrived);
            return;
        }
        arrived.countDown();
        while (!Thread.interrupted()) {
            LockSupport.park();
        }
    }
}
