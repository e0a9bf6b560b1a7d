package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Disk;
import io.fleetpoint.proto.Text;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/** Runs {@code cluster step-down} and {@code cluster replace} on the leader, one at a time, on a thread that may block. */
final class LeaderCommands implements AutoCloseable {
    private final String nodeId;
    private final List<String> nodeIds;
    private final List<PeerDiskClient> others;
    private final @Nullable DiskAdmission admission;
    private final Supplier<@Nullable RatisGroup> group;
    private final ExecutorService executor = Executors.newSingleThreadExecutor(RatisLog::daemon);
    private final AtomicBoolean replacing = new AtomicBoolean();

    LeaderCommands(
            String nodeId,
            List<String> nodeIds,
            List<PeerDiskClient> others,
            @Nullable DiskAdmission admission,
            Supplier<@Nullable RatisGroup> group) {
        this.nodeId = nodeId;
        this.nodeIds = nodeIds;
        this.others = others;
        this.admission = admission;
        this.group = group;
    }

    CompletableFuture<?> stepDown() {
        if (others.isEmpty()) {
            return refuse(409, "this node is on its own, so there is no other to lead");
        }
        return replacing.get()
                ? refuse(409, "a node is being replaced; step down when that is done")
                : asLeader(LeaderCommands::handOver);
    }

    private static void handOver(RatisGroup leading) {
        long term = leading.info().getCurrentTerm();
        // The first choice may have died a moment ago.
        for (RaftPeerId successor : leading.responsiveFollowers().stream().limit(2).toList()) {
            leading.handOverTo(successor).join();
            if (!leading.leads(term)) {
                return;
            }
        }
        throw new ProblemException(409, "no other node is ready to take over");
    }

    CompletableFuture<?> replace(String id) {
        if (id.equals(nodeId)) {
            return refuse(409, "node " + id + " leads, so it has its data and there is nothing to replace");
        }
        PeerDiskClient peer = others.stream()
                .filter(other -> other.peer().id().equals(id))
                .findFirst()
                .orElse(null);
        if (peer == null || admission == null) {
            return refuse(404, "there is no node " + Text.quote(id) + "; the nodes are " + String.join(", ", nodeIds));
        }
        Disk ownDisk = admission.disk();
        if (!replacing.compareAndSet(false, true)) {
            return refuse(503, "a node is being replaced; ask again");
        }
        return asLeader(leading -> new NodeReplacement(leading, ownDisk, peer).run())
                .whenComplete((done, failure) -> replacing.set(false));
    }

    private CompletableFuture<?> asLeader(Consumer<RatisGroup> work) {
        Runnable task = () -> {
            RatisGroup leading = group.get();
            if (leading == null || !leading.info().isLeader()) {
                throw new ProblemException(503, "this node no longer leads");
            }
            work.accept(leading);
        };
        try {
            return CompletableFuture.runAsync(task, executor);
        } catch (RejectedExecutionException closed) {
            return refuse(503, "this node is stopping");
        }
    }

    private static CompletableFuture<?> refuse(int status, String detail) {
        return CompletableFuture.failedFuture(new ProblemException(status, detail));
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
