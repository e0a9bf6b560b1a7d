package io.fleetpoint.coordinator.core.stage;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Claim;
import io.fleetpoint.coordinator.log.Claimed;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Done;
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
final class Parts {
    private final Term term;
    private final Presence presence;
    private final Bodies bodies;
    private final String action;
    private final int total;
    private final Map<String, Member> members = new LinkedHashMap<>();
    /** Workers between parts, each with how its last one went if the log has yet to hear. */
    private final Map<String, Optional<AgentOutcome>> idle = new LinkedHashMap<>();

    private int granted;
    private int claiming;
    private int outcomesSeen;
    private boolean more = true;

    Parts(Term term, Presence presence, Bodies bodies, Stage stage, Spec spec) {
        this.term = term;
        this.presence = presence;
        this.bodies = bodies;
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
                bodies.start(
                        requireNonNull(members.get(claim.getInstanceId())),
                        claim.getGrant(),
                        granted,
                        ownClaimant == null);
            }
        }
    }

    void step(Stage stage, boolean stopping) {
        grant(stage, null);
        while (outcomesSeen < bodies.outcomes().size()) {
            AgentOutcome outcome = bodies.outcomes().get(outcomesSeen++);
            if (Outcomes.isGood(outcome) || Outcomes.is(outcome, Done.Outcome.FAILED)) {
                idle.put(outcome.getInstanceId(), Optional.of(outcome));
            }
        }
        Iterator<Map.Entry<String, Optional<AgentOutcome>>> workers =
                idle.entrySet().iterator();
        while (!stopping && granted + claiming < total && workers.hasNext()) {
            Map.Entry<String, Optional<AgentOutcome>> worker = workers.next();
            String id = worker.getKey();
            if (presence.isConnected(id)) {
                if (presence.heartbeatOf(id).getActionsList().contains(action)) {
                    claim(stage, id, worker.getValue());
                }
                workers.remove();
            } else if (presence.isLost(id)) {
                workers.remove();
            }
        }
        more = !stopping && granted < total && !idle.isEmpty();
    }

    private void claim(Stage stage, String instanceId, Optional<AgentOutcome> previous) {
        Claimed.Builder claimed = Claimed.newBuilder().setStageId(stage.getId()).setInstanceId(instanceId);
        previous.ifPresent(claimed::setPrevious);
        claiming++;
        term.propose(LogRecord.newBuilder().setClaimed(claimed));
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
        bodies.outcomes().forEach(outcome -> byPart.put(outcome.getPart(), outcome));
        for (int part = granted + 1; part <= total; part++) {
            byPart.put(
                    part,
                    Outcomes.of(
                                    Member.getDefaultInstance(),
                                    part,
                                    Done.Outcome.NOT_RUN,
                                    "no worker with the action " + action + " claimed it")
                            .build());
        }
        return List.copyOf(byPart.values());
    }
}
