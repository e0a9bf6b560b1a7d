package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.log.Disk;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks in on one peer, and has Ratis dial it afresh when it is back. Left alone, Ratis keeps a connection to an
 * address that has gone silent until TCP gives up, and a candidate waits out a gRPC back-off of up to two minutes.
 */
final class PeerWatch implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerWatch.class);

    private final PeerLine line;
    private final Disk own;
    private final Group group;
    private @Nullable String trouble;

    PeerWatch(PeerLine line, Disk own, Group group) {
        this.line = line;
        this.own = own;
        this.group = group;
    }

    @Override
    public void run() {
        String now = examine();
        if (Thread.currentThread().isInterrupted() || Objects.equals(now, trouble)) {
            return;
        }
        trouble = now;
        if (now != null) {
            LOG.warn("A peer is out: {}", now);
        } else {
            LOG.info("Node {} is back", line.peer().id());
            group.redial(line.peer().id());
        }
    }

    private @Nullable String examine() {
        String id = line.peer().id();
        Disk disk;
        try {
            disk = line.ask();
        } catch (IOException e) {
            return e.getMessage();
        }
        if (!Admission.isAdmitted(disk)) {
            return own.getFoundersList().contains(disk.getId())
                    ? null
                    : "node " + id + " has lost its data; run 'fleetpoint cluster replace " + id + "'";
        }
        return disk.getFoundersList().equals(own.getFoundersList())
                ? null
                : "node " + id + " has the data of another cluster";
    }
}
