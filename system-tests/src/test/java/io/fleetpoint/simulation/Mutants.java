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
        return Stream.of(ofLeaders(), ofLeases(), ofAgents(), ofTheRoster(), ofOtherGuards())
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
                                "if (!operation.hasConclusion() && !operation.getCancelRequested()) {"
                                        + " runs.resume(operation);"),
                        core(
                                "stage/Runs",
                                "public void rosterChanged() {",
                                "public void resume(Operation o) { if (runs.get(o.getStageId()) instanceof PauseRun"
                                        + " run) run.stop().resume(false); } public void rosterChanged() {")),
                mutant(
                        1,
                        "the last cause wins",
                        P2,
                        core("ledger/StageRecords", "stage != null && !stage.hasEnding()", "stage != null")),
                mutant(
                        2,
                        "a new leader acts before it has applied its log",
                        P1,
                        core("Term", "this.led = ledger.led();", "this.led = early;"),
                        core("Term", "private Moment now;", "private Moment now; static Led early;"),
                        core(
                                "VmThread",
                                ".setLed(led).build()));",
                                ".setLed(led).build())); Term.early = ledger.led().getTerm() == 0 ? led.build() :"
                                        + " led.setClusterId(ledger.led().getClusterId()).build(); leadership = new"
                                        + " Leadership(new Term(ledger, effects, () -> 0, now), schedules);")),
                mutant(
                        2,
                        "a new leader aborts a pause that is held",
                        P1,
                        core("stage/PauseRun", "if (inherited && !stage.getHeld()) {", "if (inherited) {")),
                mutant(
                        2,
                        "a new leader says held without a renewal of its own",
                        P1,
                        core(
                                "safepoint/Lease",
                                "private @Nullable Result decide() {",
                                "private @Nullable Result decide() { if (!stop.timeline().sawClose()) return new"
                                        + " Promise(leaseMillis, promise(0).participants());")),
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
                                "Spec s = operation().getSpec(); renewed = first ? term.nanos() : renewed; String"
                                        + " lapse = term.millisSince(renewed) > s.getLeaseMillis() +"
                                        + " s.getDrainTimeoutMillis() ? \"timer\" : stop.lapse();"),
                        core(
                                "stage/PauseRun",
                                "result = capped(promise);",
                                "result = capped(promise); renewed = term.nanos();"),
                        core("stage/PauseRun", "private long seenHeldNanos;", "private long seenHeldNanos, renewed;")),
                mutant(
                        3,
                        "no leader ends a pause whose participants are all silent",
                        P4,
                        core("stage/PauseRun", "term.millisSince(seenHeldNanos) >= longestHoldMillis", "false")),
                mutant(
                        3,
                        "a missing account counts as a yes",
                        P2,
                        core(
                                "safepoint/Participant",
                                "if (leftSealed || (account != null && account.getUnbroken()))",
                                "if (leftSealed || account == null || account.getUnbroken())")));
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
                        core(
                                "safepoint/Lease",
                                "participant.leftSealed || participant.round == round",
                                "participant.leftSealed || participant.round >= 0")),
                mutant(
                        4,
                        "the promise is a lease, whatever time the agents have left",
                        P1,
                        core(
                                "safepoint/Lease",
                                "Math.min(leastNanos, participant.leftNanos)",
                                "leaseMillis * 1_000_000")),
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
                        16,
                        "a newcomer's gates do not wait for its welcome",
                        P1,
                        agent("protocol/Holds", "nowNanos - startedNanos >= joinTimeout.toNanos()", "true")),
                mutant(
                        16,
                        "a newcomer does not join an open pause",
                        P2,
                        core("ledger/Ledger", "stages.admit(agent);", "")),
                mutant(
                        16,
                        "a newcomer that had let work in counts as whole",
                        P2,
                        agent("protocol/Holds", "next.late && barrier.everAdmitted(next.gates)", "false")),
                mutant(
                        16,
                        "held names a newcomer that has acknowledged nothing",
                        P1,
                        core(
                                "safepoint/Lease",
                                "if (participant.leftSealed) {",
                                "if (participant.leftSealed || !participant.original()) {")),
                mutant(
                        17,
                        "an agent that said goodbye gets no time to dial again",
                        P1,
                        core("presence/Departures", "contact.heartbeat.getGatesCount() == 0", "true")));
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
                        core("stage/PauseRun", "result = capped(promise);", "")));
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
