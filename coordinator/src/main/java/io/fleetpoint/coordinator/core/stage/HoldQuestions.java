package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.safepoint.Accounts;
import io.fleetpoint.coordinator.core.safepoint.Lease;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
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
final class HoldQuestions {
    /** {@code validForMillis} means something only if the verdict is intact. */
    record Answer(Verdict verdict, String trouble, Report report, long validForMillis, List<String> participants) {
        static Answer of(Accounts accounts, Stage stage, long validForMillis, List<String> participants) {
            Verdict verdict = accounts.verdict();
            return new Answer(
                    verdict,
                    verdict == Verdict.INTACT ? "" : accounts.trouble(),
                    accounts.report(stage, List.of()),
                    validForMillis,
                    participants);
        }

        Answer unconfirmed(String why) {
            return new Answer(Verdict.UNCONFIRMED, why, report, 0, participants);
        }
    }

    private final Term term;
    private final Lease lease;
    private List<Consumer<Answer>> waiting = new ArrayList<>();
    private List<Consumer<Answer>> inRound = List.of();
    private long wantedMillis;
    private long ticket;

    HoldQuestions(Term term, Lease lease) {
        this.term = term;
        this.lease = lease;
    }

    /** The answer comes from a later {@link #step} or {@link #finish}. A lease of 0 renews nothing. */
    void ask(long leaseMillis, Consumer<Answer> listener) {
        waiting.add(listener);
        wantedMillis = Math.max(wantedMillis, leaseMillis);
        lease.raise(leaseMillis);
        startRoundIfDue();
    }

    void step(Stage stage) {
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
        boolean leads = term.leadership().passed(ticket);
        Lease.Result result = leads || lease.isOverdue() ? lease.poll() : null;
        if (result == null) {
            return null;
        }
        Answer answer = Answer.of(result.accounts(), stage, result.validForMillis(), result.participants());
        return leads || answer.verdict() != Verdict.INTACT
                ? answer
                : answer.unconfirmed("the coordinator could not write to its log, and may no longer lead");
    }

    private void startRoundIfDue() {
        if (inRound.isEmpty() && !waiting.isEmpty()) {
            inRound = waiting;
            waiting = new ArrayList<>();
            ticket = term.leadership().begin();
            lease.renew(wantedMillis);
            wantedMillis = 0;
        }
    }

    /** The fleet has resumed. Its accounts cover the time of every question that is still open. */
    void finish(Accounts accounts, Stage stage) {
        List<Consumer<Answer>> all =
                Stream.concat(inRound.stream(), waiting.stream()).toList();
        inRound = List.of();
        waiting = new ArrayList<>();
        if (!all.isEmpty()) {
            Answer answer = Answer.of(accounts, stage, 0, List.of());
            all.forEach(listener -> listener.accept(answer));
        }
    }
}
