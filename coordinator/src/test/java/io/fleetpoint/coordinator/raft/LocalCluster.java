package io.fleetpoint.coordinator.raft;

import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.Disk;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.coordinator.peers.Address;
import io.fleetpoint.coordinator.peers.ClusterSecret;
import io.fleetpoint.coordinator.peers.Membership;
import io.fleetpoint.coordinator.peers.Peer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.core.ConditionFactory;

/** Logs in this JVM that are each other's peers. A node's state is how many records it has been given. */
final class LocalCluster implements AutoCloseable {
    /** Below the ports that the kernel hands out, so that no connection takes one during a restart. */
    private static final AtomicInteger PORTS =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(9000, 11_500));

    private static final SnapshotPolicy SNAPSHOTS = new SnapshotPolicy(Long.MAX_VALUE, 2 << 20);

    final List<TestNode> nodes = new ArrayList<>();
    final Set<String> failures = ConcurrentHashMap.newKeySet();
    private final List<Peer> peers = new ArrayList<>();
    private final Path root;
    private long appended;

    LocalCluster(Path root, String... ids) throws IOException {
        this.root = root;
        for (String id : ids) {
            Address address = new Address("127.0.0.1", freePort());
            peers.add(new Peer(id, address, address));
            nodes.add(new TestNode(peers.get(peers.size() - 1)));
        }
    }

    private static int freePort() throws IOException {
        while (true) {
            try (ServerSocket probe = new ServerSocket(PORTS.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (BindException taken) {
                // Taken; the next one may be free.
            }
        }
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread();
    }

    LocalCluster start() throws IOException {
        for (TestNode node : nodes) {
            node.start();
        }
        return this;
    }

    /** Admits every node as a founder, as if all had been up together and had stopped before the first election. */
Disk foundWithoutStarting() throws IOException {
List<String> ids = peers.stream().map(Peer::id).toList();
List<DiskAdmission> founders = new ArrayList<>();
for (TestNode node : nodes) {
founders.add(new DiskAdmission(node.directory(), node.peer.id(), ids));
}
List<Disk> empty = founders.stream().map(DiskAdmission::disk).toList();
for (DiskAdmission founder : founders) {
List<Disk> others = empty.stream().filter(disk -> !disk.equals(founder.disk())).toList();
founder.admitIfFounder(others, others);
}
return founders.get(0).disk();
}

TestNode leader() {
        return soon().until(
                        () -> nodes.stream()
                                .filter(TestNode::leads)
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    List<TestNode> followers() {
        TestNode leader = leader();
        return nodes.stream().filter(node -> !node.equals(leader)).toList();
    }

    /** Commits at least this many records, through whichever node leads. */
    void append(int records, int bytes) throws InterruptedException {
        LogRecord record = LogRecord.newBuilder()
                .setAnnounced(Node.newBuilder().setId("x".repeat(bytes)))
                .build();
        long goal = appended + records;
        soon().pollInterval(Duration.ofMillis(1))
                .ignoreExceptionsInstanceOf(ExecutionException.class)
                .until(() -> {
                    TestNode leader = leader();
                    leader.log
                            .append(Batch.newBuilder()
                                    .setTerm(leader.term)
                                    .addRecords(record)
                                    .build())
                            .get();
                    return ++appended >= goal;
                });
    }

    void awaitEverythingOn(TestNode node) {
        soon().until(() -> node.records.get() >= appended
                && node.records.get() == leader().records.get());
    }

    @Override
    public void close() throws IOException {
        for (TestNode node : nodes) {
            node.stop();
        }
    }

    final class TestNode implements ReplicatedLog.Listener {
        final AtomicLong records = new AtomicLong();
        final Peer peer;
        volatile RatisLog log;
        volatile long term;
        volatile boolean restored;
        private int disks;

        TestNode(Peer peer) {
            this.peer = peer;
        }

        Path directory() {
            return root.resolve(peer.id() + disks);
        }

        /** Ratis can report an election just after the end of that leadership, so the term alone may be stale. */
boolean leads() {
return log != null && term > 0 && peer.id().equals(log.leaderId());
}

void start() throws IOException {
            records.set(0);
            term = 0;
            restored = false;
            log = new RatisLog(
                    directory(), peer.id(), new Membership(peer, peers, new ClusterSecret("")), SNAPSHOTS, this);
            log.start();
        }

        void stop() throws IOException {
            if (log != null) {
                log.close();
                log = null;
            }
        }

        void restartEmpty() throws IOException {
            stop();
loseDisk();
start();
}

void loseDisk() {
disks++;
}

        @Override
        public void elected(long won) {
            term = won;
        }

        @Override
        public void deposed() {
            term = 0;
        }

        @Override
        public void committed(List<LogRecord> batch) {
            records.addAndGet(batch.size());
        }

        /** Padded, so that it travels in several chunks. */
        @Override
        public CompletableFuture<Snapshot> snapshot() {
            return CompletableFuture.completedFuture(Snapshot.newBuilder()
                    .setPosition(records.get())
                    .addNodes(Node.newBuilder().setId("x".repeat(3 << 20)))
                    .build());
        }

        @Override
        public void restore(Snapshot snapshot) {
            records.set(snapshot.getPosition());
            restored = true;
        }

        @Override
        public void failed(String what, Throwable cause) {
            failures.add(peer.id() + ": " + what + ": " + cause);
        }
    }
}
