package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Hello;
import io.fleetpoint.proto.link.ToAgent;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Remembers the cluster and the highest term that the agent has obeyed, so that a deposed leader or a former cluster is
 * rejected.
 */
final class TermFence {
    private static final int MAX_LEFT = 1024;
    private static final int MAX_ID_CHARS = 128;

    private final Set<String> left = new LinkedHashSet<>();
    private String clusterId = "";
    private long term;

    boolean isOwnCluster(ToAgent frame) {
        return !clusterId.isEmpty() && clusterId.equals(frame.getClusterId());
    }

    /** Why this sender is not obeyed, if it is not. */
    Optional<String> reasonToReject(ToAgent frame, boolean holding) {
        String theirs = frame.getClusterId();
        if (isOwnCluster(frame)) {
            // Rule ignore-earlier-terms: once an agent has heard a term, it obeys no leader of an earlier one.
            return frame.getTerm() < term
                    ? Optional.of("it speaks for term " + frame.getTerm() + ", and term " + term + " has begun")
                    : Optional.empty();
        }
        if (theirs.isEmpty() || theirs.length() > MAX_ID_CHARS) {
            return Optional.of("it has no proper cluster id");
        }
        if (left.contains(theirs)) {
            return Optional.of("this agent has left cluster " + Text.quote(theirs) + "; restart it to go back");
        }
        return holding ? Optional.of("this agent holds a safepoint of another cluster") : Optional.empty();
    }

    /** Call this only if there is no {@link #reasonToReject} the sender. */
    void follow(ToAgent frame) {
        if (!clusterId.isEmpty() && !isOwnCluster(frame)) {
            left.add(clusterId);
            if (left.size() > MAX_LEFT) {
                left.remove(left.iterator().next());
            }
        }
        clusterId = frame.getClusterId();
        term = frame.getTerm();
    }

    void describe(Hello.Builder hello) {
        hello.setClusterId(clusterId).setTerm(term).addAllLeftClusterIds(left);
    }
}
