package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.Disk;
import io.fleetpoint.coordinator.peers.Peer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.protocol.RaftPeer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's side of {@code cluster replace}: remove the node from the voters, invite its new disk, and add it again
 * once it has caught up. Each step first checks whether it is already done, so any leader can finish an interrupted run.
 */
final class NodeReplacement {
    private static final Logger LOG = LoggerFactory.getLogger(NodeReplacement.class);
    private static final long STEP_SECONDS = 60;
    private static final long FOLLOWER_COMMIT_SECONDS = 10;

    private final RatisGroup group;
    private final Disk ownDisk;
    private final Peer peer;
    private final PeerDiskClient client;

    NodeReplacement(RatisGroup group, Disk ownDisk, PeerDiskClient client) {
        this.client = client;
        this.group = group;
        this.ownDisk = ownDisk;
        this.peer = client.peer();
    }

    /** Blocks until the node votes again, or throws a {@link ProblemException}. */
    void run() {
        try {
            replace();
        } catch (IOException e) {
            throw new ProblemException(409, e.getMessage() + "; it must be running, with an empty data directory");
        }
    }

    private void replace() throws IOException {
        Disk disk = client.ask();
        if (AdmissionRules.isAdmitted(disk) && !disk.getFoundersList().equals(ownDisk.getFoundersList())) {
            throw new ProblemException(
                    409,
                    "node " + peer.id()
                            + " has the data of another cluster; stop it, empty its data directory and start it again");
        }
        // Committing an empty batch proves that this node still led after the peer answered, so its list of voters
// is current.
        await(group.append(
                Batch.newBuilder().setTerm(group.info().getCurrentTerm()).build()));
        if (ownDisk.getFoundersList().contains(disk.getId()) && group.hasVoter(peer.id())) {
            throw new ProblemException(
                    409, "node " + peer.id() + " still has its data, so there is nothing to replace");
        }
        if (!AdmissionRules.isAdmitted(disk)) {
            await(group.setVoters(otherVoters()));
            Disk invited = client.send(
                    disk.toBuilder().addAllFounders(ownDisk.getFoundersList()).build());
            if (!AdmissionRules.isAdmitted(invited)) {
                throw new IOException("node " + peer.id() + " was emptied again meanwhile");
            }
        }
        group.reconnectUnlessResponsive(peer.id());
        List<RaftPeer> voters = new ArrayList<>(otherVoters());
        voters.add(RatisGroup.toRatis(peer));
        await(group.setVoters(voters));
        awaitCommitOnReplacedNode(group.commitIndex(ownDisk.getNodeId()));
        LOG.info("Node {} has caught up, and votes again", peer.id());
    }

    /** The other voters can commit the node's return without it, but it votes only once it has that entry itself. */
    private void awaitCommitOnReplacedNode(long index) {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(FOLLOWER_COMMIT_SECONDS);
        while (group.commitIndex(peer.id()) < index) {
            if (!group.info().isLeader() || System.nanoTime() - deadlineNanos > 0) {
                throw unfinished();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    private List<RaftPeer> otherVoters() {
        return group.voters().stream()
                .filter(voter -> !voter.getId().toString().equals(peer.id()))
                .toList();
    }

    private void await(Future<?> step) {
        try {
            step.get(STEP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ProblemException(503, "this node is stopping");
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("Node {} was not replaced: {}", peer.id(), e.toString());
            throw unfinished();
        }
    }

    private ProblemException unfinished() {
        String why = group.info().isLeader() ? "it has not caught up" : "the leader changed";
        return new ProblemException(503, "node " + peer.id() + " is not back yet: " + why + "; ask again");
    }
}
