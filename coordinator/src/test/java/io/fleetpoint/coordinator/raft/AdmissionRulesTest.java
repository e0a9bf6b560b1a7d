package io.fleetpoint.coordinator.raft;

import static io.fleetpoint.coordinator.raft.AdmissionRules.isAdmitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.fleetpoint.coordinator.log.Disk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the rules in a model of {@link AdmissionPoller}: each question, each decision and each loss of a disk is one step,
 * and the steps of different nodes interleave. A cluster is taken to commit as soon as a majority is admitted to it.
 */
class AdmissionRulesTest {
    /** {@code asked} counts the peers asked in this round, whether or not they answered. */
    private record Node(Disk disk, List<Disk> previousAnswers, List<Disk> answers, int asked, boolean hasRecords) {
        static Node startedOn(Disk disk, boolean hasRecords) {
            return new Node(disk, List.of(), List.of(), 0, hasRecords);
        }
    }

    private record World(List<Node> nodes, int losses) {
        static World of(int size) {
            return new World(IntStream.range(0, size).mapToObj(at -> emptyNode(at, size, 0)).toList(), 0);
        }

        private static Node emptyNode(int at, int size, int generation) {
            return Node.startedOn(
                    Disk.newBuilder()
                            .setId(at + "." + generation)
                            .setNodeId("n" + at)
                            .addAllNodeIds(IntStream.range(0, size).mapToObj(id -> "n" + id).toList())
                            .build(),
                    false);
        }

        World loseDisk(int at) {
            return new World(with(at, emptyNode(at, nodes.size(), losses + 1)).nodes, losses + 1);
        }

        World restart(int at) {
            return with(at, Node.startedOn(nodes.get(at).disk, nodes.get(at).hasRecords));
        }

        /** The node asks its next peer, or decides if it has asked them all. */
        World step(int at, boolean peerAnswers) {
            Node node = nodes.get(at);
            if (isAdmitted(node.disk)) {
                return this;
            }
            if (node.asked < nodes.size() - 1) {
                List<Disk> answers = new ArrayList<>(node.answers);
                if (peerAnswers) {
                    answers.add(nodes.get(node.asked < at ? node.asked : node.asked + 1).disk);
                }
                return with(at, new Node(node.disk, node.previousAnswers, answers, node.asked + 1, false));
            }
            Disk decided = AdmissionRules.afterRound(node.disk, node.previousAnswers, node.answers);
            return isAdmitted(decided)
                    ? with(at, Node.startedOn(decided, false)).commitIfMajority(decided.getFoundersList())
                    : with(at, new Node(decided, node.answers, List.of(), 0, false));
        }

        private World commitIfMajority(List<String> founders) {
            int[] voters = IntStream.range(0, nodes.size())
                    .filter(at -> nodes.get(at).disk.getFoundersList().equals(founders))
                    .toArray();
            World next = this;
            if (voters.length > nodes.size() / 2) {
                for (int at : voters) {
                    next = next.with(at, Node.startedOn(nodes.get(at).disk, true));
                }
            }
            return next;
        }

        private World with(int at, Node node) {
            List<Node> changed = new ArrayList<>(nodes);
            changed.set(at, node);
            return new World(changed, losses);
        }

        void checkSafety(String run) {
            Set<List<String>> histories = new HashSet<>();
            for (Node node : nodes) {
                if (isAdmitted(node.disk) && !node.disk.getFoundersList().contains(node.disk.getId())) {
                    fail("%s: a disk votes in place of a lost one, uninvited: %s", run, this);
                }
                if (node.hasRecords) {
                    histories.add(node.disk.getFoundersList());
                }
            }
            if (histories.size() > 1) {
                fail("%s: a new cluster commits while a disk has the records of the old one: %s", run, this);
            }
        }

        /** Finishing a round, two equal rounds and one to hear the others' decision are enough for every node. */
        void checkThatItStarts(String run) {
            World world = this;
            for (int step = 0; step < 4 * nodes.size() * nodes.size(); step++) {
                world = world.step(step % nodes.size(), true);
            }
            if (!world.nodes.stream().allMatch(Node::hasRecords)) {
                fail("%s: no disk was lost, yet a node stays out: %s", run, world);
            }
        }
    }

    @Test
    void noOrderOfStepsAmongThreeNodesThatLoseUpToTwoDisksStartsASecondHistory() {
        Set<World> seen = new HashSet<>(List.of(World.of(3)));
        Deque<World> unexplored = new ArrayDeque<>(seen);
        while (!unexplored.isEmpty()) {
            World world = unexplored.remove();
            world.checkSafety("exhaustive");
            if (world.losses == 0) {
                world.checkThatItStarts("exhaustive");
            }
            for (int at = 0; at < 3; at++) {
                for (World next : List.of(world.step(at, true), world.losses < 2 ? world.loseDisk(at) : world)) {
                    if (seen.add(next)) {
                        unexplored.add(next);
                    }
                }
            }
        }
        assertThat(seen).hasSizeGreaterThan(10_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    void silentPeersRestartsAndLostDisksStartNoSecondHistory(int size) {
        for (int seed = 0; seed < 1000; seed++) {
            Random random = new Random(seed);
            String run = "seed " + seed;
            World world = World.of(size);
            int unreachable = -1;
            for (int step = 0; step < 12 * size * size; step++) {
                int at = random.nextInt(size);
                int asked = world.nodes.get(at).asked;
                boolean peerAnswers = at != unreachable && (asked < at ? asked : asked + 1) != unreachable;
                switch (random.nextInt(4 * size * size)) {
                    case 0 -> world = world.loseDisk(at);
                    case 1 -> world = world.restart(at);
                    case 2 -> unreachable = unreachable < 0 ? at : -1;
                    default -> world = world.step(at, peerAnswers);
                }
                world.checkSafety(run);
            }
            if (world.losses == 0) {
                world.checkThatItStarts(run);
            }
        }
    }
}
