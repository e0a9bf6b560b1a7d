package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.log.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the peers, a round at a time, until this node's disk is admitted; and says in the log what it waits for. */
final class Newcomer {
    private static final Logger LOG = LoggerFactory.getLogger(Newcomer.class);
    private static final long ROUND_GAP_MILLIS = 100;
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Admission admission;
    private final List<PeerLine> lines;
    private final long startedNanos = System.nanoTime();
    private String said = "";
    private long saidNanos;

    Newcomer(Admission admission, List<PeerLine> lines) {
        this.admission = admission;
        this.lines = lines;
    }

    void awaitAdmission() throws IOException, InterruptedException {
        List<Disk> before = List.of();
        while (true) {
            List<Disk> answers = new ArrayList<>();
            List<String> troubles = new ArrayList<>();
            for (PeerLine line : lines) {
                try {
                    answers.add(line.ask());
                } catch (IOException e) {
                    troubles.add(e.getMessage());
                }
            }
            admission.consider(before, answers);
            if (Admission.isAdmitted(admission.disk())) {
                return;
            }
            Thread.sleep(ROUND_GAP_MILLIS);
            explain(answers, troubles);
            before = answers;
        }
    }

    private void explain(List<Disk> answers, List<String> troubles) {
        String remedy = "run 'fleetpoint cluster replace " + admission.disk().getNodeId() + "' against the other nodes";
        if (answers.stream().anyMatch(Admission::isAdmitted)) {
            say("This node's data directory is empty but its cluster has data, so it waits without voting; " + remedy);
        } else if (!troubles.isEmpty() && System.nanoTime() - startedNanos > GRACE_NANOS) {
            say("This node's data directory is empty, so it waits without voting: " + String.join("; ", troubles)
                    + ". A new cluster begins once all of its nodes are up. If this node has lost its data, " + remedy);
        }
    }

    private void say(String message) {
        if (!message.equals(said) || System.nanoTime() - saidNanos > REMINDER_NANOS) {
            LOG.warn("{}", message);
            said = message;
            saidNanos = System.nanoTime();
        }
    }
}
