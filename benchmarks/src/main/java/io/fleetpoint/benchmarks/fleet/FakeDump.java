package io.fleetpoint.benchmarks.fleet;

import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** The dump of a busy service: 200 threads, none idle, on 50 of the fleet's 500 stacks of 60 frames. */
final class FakeDump {
    private static final int THREADS = 200;
    private static final int OWN_STACKS = 50;
    private static final int FLEET_STACKS = 500;
    private static final int DEPTH = 60;
    private static final int SHARED_DEPTH = 45;

    private FakeDump() {}

    static byte[] of(int agent) {
        Random random = new Random(agent);
        Dump.Builder dump =
                Dump.newBuilder().setLiveThreads(THREADS).setSamples(1).putLabels("app", "bench");
        dump.getJvmBuilder().setName("made up").setPid(agent);
        Map<String, Integer> frames = new HashMap<>();
        for (int i = 0; i < OWN_STACKS; i++) {
            int path = random.nextInt(FLEET_STACKS);
            CallStack.Builder stack = dump.addStacksBuilder();
            for (int depth = DEPTH - 1; depth >= 0; depth--) {
                int branch =
                        depth < SHARED_DEPTH ? path % (1 + depth / 15) : path % (10 << ((depth - SHARED_DEPTH) / 2));
                stack.addFrames(frames.computeIfAbsent("com.acme.layer" + depth + ".Step" + branch, name -> {
                    dump.addFramesBuilder()
                            .setClassName(name)
                            .setMethod("handle")
                            .setFile("Step.java")
                            .setLine(42);
                    return dump.getFramesCount() - 1;
                }));
            }
        }
        for (int id = 1; id <= THREADS; id++) {
            dump.addThreadsBuilder()
                    .setId(id)
                    .setName("http-" + id)
                    .setState(DumpedThread.State.WAITING)
                    .setStack(id % OWN_STACKS);
        }
        return DumpPayload.encode(dump.build());
    }
}
