package io.fleetpoint.coordinator.core.safepoint;

import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.api.Verdict;
import io.fleetpoint.coordinator.core.term.LeadershipCheck;
import io.fleetpoint.coordinator.log.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait to hear whether a pause is still whole: renewals, holders that release before the others, and
 * operations within it. Each is answered from a round that began after it asked, by a node that then still led. A
 * deposed leader would not know of the workers that have joined since.
 */
public final class HoldChecks {
    /** {@code validForMillis} means something only if the verdict is intact. */
    public record Answer(
            Verdict verdict, String problem, Report report, long validForMillis, List<String> participants) {
        static Answer of(FleetVerdict fleet, Stage stage, long validForMillis, List<String> participants) {
            Verdict verdict = fleet.verdict();
            return new Answer(
                    verdict,
                    verdict == Verdict.INTACT ? "" : fleet.problem(),
                    fleet.report(stage, List.of()),
                    validForMillis,
                    participants);
        }

        Answer unconfirmed(String why) {
            return new Answer(Verdict.UNCONFIRMED, why, report, 0, participants);
        }
    }

    private final LeadershipCheck leadership;
    private final RenewalRounds rounds;
    private List<Consumer<Answer>> waiting = new ArrayList<>();
    private List<Consumer<Answer>> inRound = List.of();
    private long wantedMillis;
    private long ticket;

    public HoldChecks(LeadershipCheck leadership, RenewalRounds rounds) {
        this.leadership = leadership;
        this.rounds = rounds;
    }

    /** The answer comes from a later {@link #step} or {@link #finish}. A lease of 0 renews nothing. */
    public void ask(long leaseMillis, Consumer<Answer> listener) {
        waiting.add(listener);
        wantedMillis = Math.max(wantedMillis, leaseMillis);
        rounds.raise(leaseMillis);
        startRoundIfDue();
    }

    public void step(Stage stage) {
        while (!inRound.isEmpty()) {
            Answer answer = decide(stage);
            if (answer == null) {
                return;
            }
            List<Consumer<Answer>> asked = inRound;
            inRound = List.of();
            asked.forEach(listener -> listener.accept(answer));
            startRoundIfDue();
        }
    }

    /** The round stays open until the leadership check has passed, so its repeats keep the agents held meanwhile. */
    private @Nullable Answer decide(Stage stage) {
        // Rule lead-before-renewing: a yes needs a record that this node committed after the question was asked.
        boolean leads = leadership.passed(ticket);
        RenewalRounds.Result result = leads || rounds.isOverdue() ? rounds.poll() : null;
        if (result == null) {
            return null;
        }
        Answer answer = Answer.of(result.fleet(), stage, result.validForMillis(), result.participants());
        return leads || answer.verdict() != Verdict.INTACT
                ? answer
                : answer.unconfirmed("the coordinator could not write to its log, and may no longer lead");
    }

    private void startRoundIfDue() {
        if (inRound.isEmpty() && !waiting.isEmpty()) {
            inRound = waiting;
            waiting = new ArrayList<>();
            ticket = leadership.begin();
            rounds.renew(wantedMillis);
            wantedMillis = 0;
        }
    }

    /** The fleet has resumed. Its accounts cover the time of every question that is still open. */
    public void finish(FleetVerdict fleet, Stage stage) {
        List<Consumer<Answer>> all =
                Stream.concat(inRound.stream(), waiting.stream()).toList();
        inRound = List.of();
        waiting = new ArrayList<>();
        if (!all.isEmpty()) {
            Answer answer = Answer.of(fleet, stage, 0, List.of());
            all.forEach(listener -> listener.accept(answer));
        }
    }
}
