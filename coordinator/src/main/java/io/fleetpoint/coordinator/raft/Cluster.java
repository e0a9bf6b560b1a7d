package io.fleetpoint.coordinator.raft;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** This node's view of its cluster. Any thread may call it, and nothing here blocks. */
public interface Cluster {
    /** The node that this one takes for the leader right now, which may be itself; null during an election. */
    @Nullable
    String leaderId();

    /** The ids of the configured nodes, this one included. */
    List<String> nodeIds();

    /** On the leader: hands over to another node. Fails with a {@code ProblemException} that says why not. */
    CompletableFuture<?> stepDown();

    /** On the leader: lets a node whose disk was emptied rejoin. Fails with a {@code ProblemException} that says why not. */
    CompletableFuture<?> replace(String nodeId);
}
