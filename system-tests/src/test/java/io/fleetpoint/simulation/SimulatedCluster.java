package io.fleetpoint.simulation;

import static io.fleetpoint.simulation.Violation.Promise.P4;

import io.fleetpoint.coordinator.log.LogRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Raft as its users see it: one committed log, at most one leader who can add to it, and nodes that learn of
 * both late. Of what a leader proposed and did not commit, any prefix may survive it.
 */
final class SimulatedCluster {
    final List<SimulatedNode> nodes = new ArrayList<>();
    final List<LogRecord> log = new ArrayList<>();
    private final World world;
    private final SimulatedTime time;
    private final Deque<LogRecord> uncommitted = new ArrayDeque<>();
    private SimulatedNode leader;
    private long term;
    private boolean replicating;
    private int emptyings;

    SimulatedCluster(World world, int size) {
        this.world = world;
        this.time = world.time;
        for (int i = 1; i <= size; i++) {
            nodes.add(new SimulatedNode(world, "n" + i));
        }
    }

    void start() {
        nodes.forEach(SimulatedNode::start);
        watch();
    }

    /** Every node is killed, and comes back with nothing. */
    void emptyDirectories() {
        time.log("log", () -> "is emptied");
        for (SimulatedNode node : nodes) {
            node.kill(time.chance(0.2));
            node.emptyDirectory();
        }
        log.clear();
        uncommitted.clear();
        term = 0;
        emptyings++;
        world.holds.emptied();
        world.operations.emptied();
    }

    boolean wasEmptied() {
        return emptyings > 0;
    }

    /** Ids of different clusters hash far apart, as random ones nearly always do. */
    String freshId() {
        return "cluster-" + emptyings + "-" + (10 + term % 90);
    }

    /** The node that can commit, if any. Others may believe that they lead. */
    SimulatedNode leader() {
        return leader;
    }

    long term() {
        return term;
    }

    /** Whom a connection to a random node reaches, since a follower relays; or null. */
    SimulatedNode route() {
        SimulatedNode node = time.oneOf(nodes);
        SimulatedNode reached = node.believesItLeads() ? node : node.isInTouch() ? leader : null;
        return reached != null && reached.host.isAlive() ? reached : null;
    }

    void propose(long inTerm, LogRecord record) {
        if (leader != null && inTerm == term) {
            uncommitted.add(record);
            replicateSoon();
            world.holds.proposed(record);
            world.faults.proposed(record);
        }
    }

    void died(SimulatedNode node) {
        if (node.equals(leader)) {
            leader = null;
        }
    }

    private void replicateSoon() {
        if (!replicating && !uncommitted.isEmpty()) {
            replicating = true;
            time.after(world.faults.isSlow() ? time.millis(20, 600) : time.millis(1, 5), this::replicate);
        }
    }

    private void replicate() {
        replicating = false;
        if (canCommit() && !uncommitted.isEmpty()) {
            commit(time.between(1, uncommitted.size()));
            leader.learn();
            replicateSoon();
        }
    }

    private boolean canCommit() {
        return leader != null && leader.isInTouch() && hasQuorum();
    }

    private boolean hasQuorum() {
        return 2 * nodes.stream().filter(SimulatedNode::isInTouch).count() > nodes.size();
    }

    private void commit(int count) {
        for (int i = 0; i < count; i++) {
            LogRecord record = uncommitted.remove();
            log.add(record);
            time.log(
                    "log",
                    () -> log.size() + " "
                            + MessageDecoder.show(record.toBuilder().clearAtMillis()));
            world.operations.committed(log.size(), record);
            world.holds.committed(record);
        }
    }

    private void watch() {
        if (leader != null && !canCommit()) {
            leader.findOutLater();
            leader = null;
        }
        if (leader == null && hasQuorum()) {
            elect(time.oneOf(nodes.stream().filter(SimulatedNode::isInTouch).toList()));
        }
        replicateSoon();
        nodes.stream().filter(node -> node.isInTouch() && time.chance(0.5)).forEach(SimulatedNode::learn);
        time.after(time.millis(100, 600), this::watch);
    }

    private void elect(SimulatedNode winner) {
        int surviving = time.between(0, uncommitted.size());
        commit(surviving);
        if (surviving > 0) {
            world.reached.add(Situation.UNCOMMITTED_RECORD_SURVIVED);
        }
        if (!uncommitted.isEmpty()) {
            world.reached.add(Situation.UNCOMMITTED_RECORD_LOST);
        }
        uncommitted.clear();
        leader = winner;
        winner.elected(++term);
    }

    boolean isSettled() {
        return canCommit()
                && leader.core.leading()
                && leader.servesOnlyTheLiving()
                && uncommitted.isEmpty()
                && leader.core.position() == log.size()
                && nodes.stream().allMatch(node -> node.isInTouch() && node.believesItLeads() == node.equals(leader));
    }

    /** Whatever snapshots they went through, the same log must give the same state. */
    void checkReplicas() {
        for (SimulatedNode node : nodes) {
            node.applyUpTo(log.size());
            if (!node.core.snapshot().equals(leader.core.snapshot())) {
                throw P4.broken(node + " and " + leader + " applied the same log, and their states differ");
            }
        }
    }
}
