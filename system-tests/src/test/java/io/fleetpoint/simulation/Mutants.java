package io.fleetpoint.simulation;

import static io.fleetpoint.simulation.Violation.Promise.P1;
import static io.fleetpoint.simulation.Violation.Promise.P2;
import static io.fleetpoint.simulation.Violation.Promise.P3;
import static io.fleetpoint.simulation.Violation.Promise.P4;
import static io.fleetpoint.simulation.Violation.Promise.P5;
import static io.fleetpoint.simulation.Violation.Promise.P6;

import io.fleetpoint.simulation.Mutant.Patch;
import java.util.List;
import java.util.stream.Stream;

/** The ways to take out a rule. docs/simulation.md numbers the rules; 0 stands for a promise's other guards. */
final class Mutants {
    private Mutants() {}

    static List<Mutant> all() {
        return Stream.of(ofLeaders(), ofLeases(), ofAgents(), ofTheRoster(), ofHolders(), ofOtherGuards())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Mutant> ofLeaders() {
        return List.of(
                mutant(
                        1,
                        "a cancellation resumes before it is committed",
                        P2,
                        core(
                                "Desk",
                                "if (!operation.hasConclusion() && !operation.getCancelRequested()) {",
                                "if (!operation.hasConclusion() && !operation.getCancelRequested()) { runs.resume(operation);"),
                        core(
                                "stage/Runs",
                                "public void rosterChanged() {",
                                "public void resume(Operation o) { if (runs.get(o.getStageId()) instanceof PauseRun run) run.stop().resume(io.fleetpoint.coordinator.log.ResumeCause.RESUME_CANCELLED); } public void rosterChanged() {")),
                mutant(
                        1,
                        "the last cause wins",
                        P2,
                        core("ledger/Holders", "stages.holdOf(holder.getId());", "stages.find(holder.getStageId());")),
                mutant(
                        2,
                        "a new leader acts before it has applied its log",
                        P2,
                        core("Term", "this.led = ledger.led();", "this.led = early;"),
                        core("Term", "private Moment now;", "private Moment now; static Led early;"),
                        core(
                                "VmThread",
                                ".setLed(led).build()));",
                                ".setLed(led).build())); Term.early = ledger.led().getTerm() == 0 ? led.build() : led.setClusterId(ledger.led().getClusterId()).build(); leadership = new Leadership(new Term(ledger, effects, () -> 0, now), schedules, 0);")),
                mutant(
                        2,
                        "a new leader aborts a pause that is held",
                        P1,
                        core("stage/PauseRun", "if (inherited && !stage.getHeld()) {", "if (inherited) {")),
                mutant(
                        2,
                        "a new leader says held without a renewal of its own",
                        P2,
                        core(
                                "stage/PauseRun",
                                "this.callers = callers;",
                                "this.callers = callers; trusts = inherited;"),
                        core("stage/PauseRun", "private boolean seenHeld;", "private boolean seenHeld, trusts;"),
                        core(
                                "stage/PauseRun",
                                "if (closed != null) {",
                                "if (trusts) { promise(caller, holder.getId(), leaseMillis, List.of()); } else if (closed != null) {")),
                mutant(
                        3,
                        "an agent ends its hold when it loses its connection",
                        P1,
                        agent(
                                "protocol/AgentProtocol",
                                "session.closed();",
                                "session.closed(); holds.giveUp(nowNanos);")),
                mutant(
                        3,
                        "a new leader runs a lease timer",
                        P1,
                        core(
                                "stage/PauseRun",
                                "String lapse = stop.lapse();",
                                "renewed = first ? term.nanos() : renewed; String lapse = term.millisSince(renewed) > operation().getSpec().getLeaseMillis() ? \"timer\" : stop.lapse();"),
                        core(
                                "stage/PauseRun",
                                "promisedUntilNanos = term.nanos() +",
                                "renewed = term.nanos(); promisedUntilNanos = term.nanos() +"),
                        core("stage/PauseRun", "private long seenHeldNanos;", "private long seenHeldNanos, renewed;")),
                mutant(
                        3,
                        "one worker's lapse resumes the others",
                        P1,
                        core(
                                "safepoint/Stop",
                                "lapse != null && participants.values().stream().noneMatch(this::mayStillAnswer)",
                                "lapse != null")),
                mutant(
                        3,
                        "no leader ends a pause whose participants are all silent",
                        P4,
                        core(
                                "stage/PauseRun",
                                "term.millisSince(seenHeldNanos) > maxPauseMillis + maxPauseMillis / 100",
                                "false")),
                mutant(
                        3,
                        "a missing account counts as a yes",
                        P2,
                        core(
                                "safepoint/Participant",
                                "if (account == null) { return active()",
                                "if (account == null) { return asOfRound == FINAL || active()")));
    }

    private static List<Mutant> ofLeases() {
        return List.of(
                mutant(
                        4,
                        "a renewal can shorten a deadline",
                        P1,
                        agent(
                                "protocol/Hold",
                                "Math.max(lastsNanos, Math.min(maxPauseNanos, wanted))",
                                "Math.min(maxPauseNanos, wanted)")),
                mutant(
                        4,
                        "a late acknowledgement counts for the next round",
                        P1,
                        core("safepoint/Participant", "round == asOfRound ?", "round >= 0 && asOfRound != FINAL ?")),
                mutant(
                        4,
                        "the promise is a lease, whatever time the agents have left",
                        P1,
                        core(
                                "safepoint/Lease",
                                "participant -> participant.leftNanos",
                                "participant -> leaseMillis * 1_000_000")),
                mutant(
                        4,
                        "nothing is taken off for drift",
                        P1,
                        core("safepoint/Lease", "leastNanos - leastNanos / 100", "leastNanos")),
                mutant(
                        4,
                        "the time since the round was sent is not taken off",
                        P1,
                        core("safepoint/Lease", "(leftNanos - (term.nanos() - sinceNanos))", "leftNanos")),
                mutant(
                        5,
                        "the caller counts from the answer",
                        P1,
                        new Patch(
                                "system-tests/src/test/java/io/fleetpoint/simulation/PauseCaller.java",
                                "answer.sentNanos()",
                                "client.host.nanos()")));
    }

    private static List<Mutant> ofAgents() {
        return List.of(
                mutant(
                        7,
                        "a finished id closes again",
                        P3,
                        agent("protocol/Holds", "else if (id <= highestId)", "else if (id < highestId)")),
                mutant(
                        7,
                        "an id known only from RESUME closes",
                        P3,
                        agent("protocol/Holds", "highestId = Math.max(highestId, id);", "")),
                mutant(
                        7,
                        "a lower id supersedes a higher",
                        P1,
                        agent("protocol/Holds", "else if (id <= highestId)", "else if (id == highestId)")),
                mutant(
                        8,
                        "any pass lets its thread into a paused gate",
                        P1,
                        agent(
                                "gate/Admission",
                                "else if (Entry.isCounted(standing))",
                                "else if (Entry.isInside(standing))")),
                mutant(
                        8,
                        "a counted pass does not let its thread in again",
                        P4,
                        agent(
                                "gate/Admission",
                                "else if (Entry.isCounted(standing))",
                                "else if (Entry.isCounted(standing) && arrival.kind == Arrival.Kind.IMPATIENT)")),
                mutant(
                        8,
                        "the count leaves out nested work",
                        P1,
                        agent(
                                "gate/Admission",
                                "admit(arrival, standing);",
                                "admit(arrival, arrival.kind == Arrival.Kind.IMPATIENT ? standing : Entry.LIVE);")),
                mutant(
                        11,
                        "the deadline waits for a running hook",
                        P3,
                        agent(
                                "protocol/Holds",
                                "due == null || due.leftNanos(nowNanos) > 0",
                                "due == null || due.leftNanos(nowNanos) > 0 || !lane.isIdle()")),
                mutant(11, "an expiry runs no onResume", P3, agent("protocol/Holds", "hooks.queueResume(due);", "")));
    }

    private static List<Mutant> ofTheRoster() {
        return List.of(
                mutant(
                        14,
                        "a name evicts its lost bearer",
                        P2,
                        core(
                                "presence/Departures",
                                "List<String> spent = new ArrayList<>();",
                                "List<String> spent = new ArrayList<>(); term.ledger().roster().all().stream().filter(old -> old.getName().equals(hello.getName()) && !old.getInstanceId().equals(hello.getInstanceId()) && !presence.isConnected(old.getInstanceId())).forEach(old -> remove(presence.meet(old.getInstanceId()), forgotten(\"evicted\")));")),
                mutant(
                        15,
                        "a lost agent with gates expires",
                        P2,
                        core(
                                "presence/Departures",
                                "contact.gates == Enrolled.Gates.NONE && presence.isLost(",
                                "presence.isLost("),
                        core("presence/Departures", "Duration.ofMinutes(5).toMillis()", "2000")),
                mutant(
                        15,
                        "a witness proves nothing",
                        P4,
                        core("presence/Departures", "secret.equals(hello.getLockSecret())", "true")),
                mutant(
                        16,
                        "a newcomer's gates do not wait for its welcome",
                        P1,
                        agent("protocol/Holds", "nowNanos - startedNanos >= joinTimeout.toNanos()", "true")),
                mutant(
                        16,
                        "a newcomer does not join an open pause",
                        P1,
                        core("ledger/Ledger", "stages.admit(agent, firstFormat);", "")),
                mutant(
                        16,
                        "a newcomer does not join an operation's safepoint",
                        P2,
                        core("ledger/Ledger", "stages.admit(agent, firstFormat);", "stages.admit(agent, true);")),
                mutant(
                        16,
                        "a newcomer that had let work in counts as whole",
                        P2,
                        agent("protocol/Holds", "next.late && barrier.everAdmitted(next.gates)", "false")),
                mutant(
                        16,
                        "a newcomer with none of the gates counts as whole",
                        P2,
                        core("safepoint/Stop", "participant.gap = gap;", "gap = null;")),
                mutant(
                        16,
                        "a renewal leaves newcomers out",
                        P2,
                        core(
                                "safepoint/Participant",
                                "Verdict verdict(long asOfRound) {",
                                "Verdict verdict(long asOfRound) { if (!original() && asOfRound != FINAL) return Verdict.INTACT;"),
                        core(
                                "safepoint/Lease",
                                "participant -> !participant.leftSealed",
                                "participant -> participant.original() && !participant.leftSealed")),
                mutant(
                        16,
                        "a deposed leader renews, knowing no newcomers",
                        P2,
                        core("stage/HoldQuestions", "term.leadership().passed(ticket)", "true")),
                mutant(
                        17,
                        "a closed link after a goodbye is a last word",
                        P1,
                        core(
                                "presence/Departures",
                                "&& !agent.getProvesExit() && contact.goodbye != null && contact.gates == Enrolled.Gates.NONE",
                                "&& contact.goodbye != null")),
                mutant(
                        17,
                        "a last word is given while work is inside",
                        P1,
                        agent("protocol/Departure", "boolean idle = barrier.isIdle();", "boolean idle = true;")),
                mutant(
                        17,
                        "a goodbye while sealed lets the gates open again",
                        P1,
                        agent("protocol/Departure", "sealedId != 0 && barrier.refuseSealedForGood()", "sealedId != 0")),
                mutant(
                        17,
                        "leaving counts as an unbroken hold",
                        P2,
                        core("ledger/Stages", "removed.getSealedUnder() == stage.getId()", "removed.getLeft()")),
                mutant(
                        18,
                        "an agent says nothing of its unknown work",
                        P2,
                        agent("protocol/UnknownWork", "welcome.getJoinId() > joinId", "false")),
                mutant(
                        18,
                        "unknown work corrects no receipt that was given",
                        P2,
                        core("ledger/Corrections", "operation.getStatus() == Status.SUCCEEDED", "false")),
                mutant(
                        19,
                        "a new cluster waits for nobody",
                        P1,
                        core("presence/Presence", "term.ledger().isNewCluster() &&", "false &&")));
    }

    private static List<Mutant> ofHolders() {
        return List.of(
                mutant(
                        20,
                        "the first release ends a shared pause",
                        P1,
                        core("ledger/Holders", "if (open.isEmpty()", "if (true")),
                mutant(
                        20,
                        "a holder gets the receipt of another's release",
                        P2,
                        core(
                                "Releases",
                                "holder.hasRelease() && (!first.getName().isEmpty() || !first.getBy().equals(asked.getBy()))",
                                "false")),
                mutant(
                        20,
                        "a retried release by name counts twice",
                        P1,
                        core("ledger/Holders", "if (answer == null) {", "if (true) {")),
                mutant(
                        21,
                        "a name with no open holder gets the last receipt",
                        P2,
                        core(
                                "Releases",
                                "} else if (byName) {",
                                "} else if (byName) { callers.awaitReceipt(caller, pause, false); } else if (byName) {")),
                mutant(
                        21,
                        "a lapsed pause leaves no doubt about its name",
                        P2,
                        core("ledger/Holders", "stage.setLeftovers(left);", "")),
                mutant(
                        22,
                        "hooks hear of a cancellation as a release",
                        P2,
                        agent(
                                "protocol/Holds",
                                "case CANCELLED -> Gate.Outcome.CANCELLED;",
                                "case CANCELLED -> Gate.Outcome.RELEASED;")),
                mutant(
                        22,
                        "hooks hear of an expiry as a release",
                        P2,
                        core(
                                "stage/PauseRun",
                                "default -> ResumeCause.RESUME_EXPIRED;",
                                "default -> ResumeCause.RESUME_RELEASED;")));
    }

    private static List<Mutant> ofOtherGuards() {
        return List.of(
                mutant(
                        0,
                        "a retry's idempotency key is ignored",
                        P5,
                        core("ledger/Admissions", "if (known != null) {", "if (false) {")),
                mutant(
                        0,
                        "a repeated RUN runs again",
                        P5,
                        agent(
                                "protocol/Jobs",
                                "if (job != null) {",
                                "if (job != null && job.stage != Job.Stage.ENDED) {")),
                mutant(
                        0,
                        "an agent obeys an earlier term",
                        P6,
                        agent("protocol/Allegiance", "frame.getTerm() < term", "false")),
                mutant(
                        0,
                        "a deposed leader denies an operation",
                        P4,
                        core("Desk", "!doubts.mayBeStale(request)", "true")),
                mutant(
                        0,
                        "a promise can outlast its pause",
                        P1,
                        core(
                                "stage/PauseRun",
                                "Math.min(agentsMillis, maxPauseMillis - term.millisSince(beganNanos))",
                                "agentsMillis")));
    }

    private static Mutant mutant(int rule, String flaw, Violation.Promise breaks, Patch... patches) {
        return new Mutant(rule, flaw, breaks, List.of(patches));
    }

    private static Patch core(String type, String from, String to) {
        return new Patch("coordinator/src/main/java/io/fleetpoint/coordinator/core/" + type + ".java", from, to);
    }

    private static Patch agent(String type, String from, String to) {
        return new Patch("agent/src/main/java/io/fleetpoint/agent/internal/" + type + ".java", from, to);
    }
}
