package io.fleetpoint.coordinator.core.run;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.api.Outcome;
import io.fleetpoint.coordinator.core.agents.AgentConnections;
import io.fleetpoint.coordinator.core.term.Outbox;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Claim;
import io.fleetpoint.coordinator.log.Claimed;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Hands an action's parts to whichever workers are free. A claim is committed before its part is
 * granted and is never reassigned, so a part whose worker vanishes is unknown rather than run twice.
 */
final class PartClaims {
    private final Outbox outbox;
    private final AgentConnections connections;
    private final AgentTasks tasks;
    private final String action;
    private final int total;
    private final Map<String, Member> members = new LinkedHashMap<>();
    /** Workers between parts, each with how its last one went if the log has yet to hear. */
    private final Map<String, Optional<AgentOutcome>> idle = new LinkedHashMap<>();

    private int granted;
    private int claiming;
    private int outcomesSeen;
    private boolean more = true;

    PartClaims(Outbox outbox, AgentConnections connections, AgentTasks tasks, Stage stage, Spec spec) {
        this.outbox = outbox;
        this.connections = connections;
        this.tasks = tasks;
        this.action = spec.getParamsOrDefault("name", "");
        this.total = spec.getParts();
        for (Member member : stage.getMembersList()) {
            members.put(member.getInstanceId(), member);
            idle.put(member.getInstanceId(), Optional.empty());
        }
    }

    void claimApplied(String instanceId, Stage stage) {
        claiming--;
        grant(stage, instanceId);
    }

    /** Starts the claims that this leader has not started: its own latest, or all that it inherited. */
    private void grant(Stage stage, @Nullable String ownClaimant) {
        while (granted < stage.getClaimsCount()) {
            Claim claim = stage.getClaims(granted++);
            if (!claim.hasOutcome()) {
                idle.remove(claim.getInstanceId());
                tasks.start(
                        requireNonNull(members.get(claim.getInstanceId())),
                        claim.getGrant(),
                        granted,
                        ownClaimant == null);
            }
        }
    }

    void step(Stage stage, boolean stopping) {
        grant(stage, null);
        while (outcomesSeen < tasks.outcomes().size()) {
            AgentOutcome outcome = tasks.outcomes().get(outcomesSeen++);
            if (Outcomes.isGood(outcome) || Outcomes.is(outcome, Outcome.FAILED)) {
                idle.put(outcome.getInstanceId(), Optional.of(outcome));
            }
        }
        Iterator<Map.Entry<String, Optional<AgentOutcome>>> workers =
                idle.entrySet().iterator();
        while (!stopping && granted + claiming < total && workers.hasNext()) {
            Map.Entry<String, Optional<AgentOutcome>> worker = workers.next();
            String id = worker.getKey();
            if (connections.isConnected(id)) {
                if (connections.heartbeatOf(id).getActionsList().contains(action)) {
                    claim(stage, id, worker.getValue());
                }
                workers.remove();
            } else if (connections.isLost(id)) {
                workers.remove();
            }
        }
        more = !stopping && granted < total && !idle.isEmpty();
    }

    private void claim(Stage stage, String instanceId, Optional<AgentOutcome> previous) {
        Claimed.Builder claimed = Claimed.newBuilder().setStageId(stage.getId()).setInstanceId(instanceId);
        previous.ifPresent(claimed::setPrevious);
        claiming++;
        outbox.propose(LogRecord.newBuilder().setClaimed(claimed));
    }

    boolean finished() {
        return claiming == 0 && !more;
    }

    /** One outcome for each part, in order. */
    List<AgentOutcome> outcomes(Stage stage) {
        Map<Integer, AgentOutcome> byPart = new TreeMap<>();
        stage.getClaimsList().stream()
                .filter(Claim::hasOutcome)
                .map(Claim::getOutcome)
                .forEach(o -> byPart.put(o.getPart(), o));
        tasks.outcomes().forEach(outcome -> byPart.put(outcome.getPart(), outcome));
        for (int part = granted + 1; part <= total; part++) {
            byPart.put(
                    part,
                    Outcomes.of(
                                    Member.getDefaultInstance(),
                                    part,
                                    Outcome.NOT_RUN,
                                    "no worker with the action " + action + " claimed it")
                            .build());
        }
        return List.copyOf(byPart.values());
    }
}
