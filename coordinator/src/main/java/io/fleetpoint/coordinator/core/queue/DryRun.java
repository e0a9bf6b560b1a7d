package io.fleetpoint.coordinator.core.queue;

import io.fleetpoint.coordinator.core.Grant;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.ledger.Ledger;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Spec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes a pause's checks without queueing it, and without asking any worker to prepare. */
public final class DryRun {
    private final Ledger ledger;
    private final Prologue prologue;

    public DryRun(Term term, Presence presence) {
        this.ledger = term.ledger();
        this.prologue = new Prologue(term, presence);
    }

    public Reply.Checked check(Spec spec, Grant grant) {
        List<Member> wanted =
                ledger.casting().targets(Operation.newBuilder().setSpec(spec).build());
        if (wanted.isEmpty()) {
            return no(Selector.parse(spec.getSelector())
                    .explainNoMatch(
                            ledger.roster().all().stream().filter(grant::sees).toList()));
        }
        Prologue.Decision decision = prologue.checkAgents(spec, wanted);
        if (decision instanceof Prologue.Refuse refuse) {
            return no(refuse.why());
        }
        if (decision instanceof Prologue.Wait wait) {
            return no("it would have to wait for " + wait.forWhat());
        }
        List<String> busy = wanted.stream()
                .filter(member -> ledger.stages().isOccupied(member.getInstanceId()))
                .map(Member::getName)
                .toList();
        if (!busy.isEmpty()) {
            return no("it would have to wait for another operation to free " + Phrases.some(busy));
        }
        Set<String> ignored = Set.copyOf(((Prologue.Go) decision).ignoredInstanceIds());
        return new Reply.Checked(
                null,
                wanted.stream()
                        .filter(member -> !ignored.contains(member.getInstanceId()))
                        .collect(Collectors.toMap(Member::getInstanceId, Member::getMaxPauseMillis)));
    }

    private static Reply.Checked no(String objection) {
        return new Reply.Checked(objection, Map.of());
    }
}
