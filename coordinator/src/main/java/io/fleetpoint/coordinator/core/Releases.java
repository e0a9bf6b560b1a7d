package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.core.ledger.Applied;
import io.fleetpoint.coordinator.core.ledger.Holders;
import io.fleetpoint.coordinator.core.queue.Callers;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
import io.fleetpoint.coordinator.core.stage.Runs;
import io.fleetpoint.coordinator.log.Ending;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Release;
import io.fleetpoint.coordinator.log.Status;
import java.util.LinkedHashSet;
import java.util.Set;

/** Commits callers' releases, and sees that each hears only about a hold that must be its own. */
final class Releases {
    private final Term term;
    private final Callers callers;
    private final Runs runs;
    private final Set<Long> proposed = new LinkedHashSet<>();

    Releases(Term term, Callers callers, Runs runs) {
        this.term = term;
        this.callers = callers;
        this.runs = runs;
    }

    /** Returns false if the pause is open and was never held, so that there is nothing to release. */
    boolean ask(long caller, Request.ReleasePause request, Operation pause, Grant grant) {
        String name = pause.getSpec().getName();
        Release.Builder builder = Release.newBuilder()
                .setCaller(caller)
                .setBy(grant.name())
                .setIdempotencyKey(grant.own(request.idempotencyKey()));
        boolean byName = request.ref().equals(name);
        Release release = (byName ? builder.setName(name) : builder.setHolderId(pause.getId())).build();
        boolean held = pause.getStatus() == Status.HELD;
        if (held || term.ledger().holders().awaits(release, name)) {
            proposed.add(caller);
            term.propose(LogRecord.newBuilder()
                    .setEnding(Ending.newBuilder()
                            .setStageId(held ? pause.getStageId() : 0)
                            .setCause(Ending.Cause.RELEASED)
                            .setRelease(release)));
        } else if (!pause.hasConclusion()) {
            return false;
        } else if (byName) {
            term.refuse(caller, Problem.of(409, Holders.noHolder(name)).withVerdict(Phrases.word(Verdict.UNCONFIRMED)));
        } else {
            answerById(release, pause);
        }
        return true;
    }

    void applied(Release release, Applied applied) {
        long caller = release.getCaller();
        if (!proposed.remove(caller)) {
            return;
        }
        if (applied.refusal() != null) {
            term.refuse(caller, applied.refusal());
            return;
        }
        Operation holder = term.ledger().operations().get(applied.operationId());
        if (release.getName().isEmpty()) {
            answerById(release, holder);
            return;
        }
        callers.awaitReceipt(caller, holder, false);
        if (term.ledger().stages().holdOf(holder.getId()) != null) {
            runs.vouchFor(holder, receipt -> callers.answer(caller, new Reply.Receipted(receipt)));
        }
    }

    /** A receipt covers the time up to the first release, so it is no answer to anyone who may have worked on. */
    private void answerById(Release asked, Operation holder) {
        Release first = holder.getRelease();
        if (holder.hasRelease() && (!first.getName().isEmpty() || !first.getBy().equals(asked.getBy()))) {
            String how = first.getName().isEmpty() ? "with another token" : "by its name";
            term.refuse(
                    asked.getCaller(),
                    Problem.of(
                                    409,
                                    "pause " + holder.getId() + " was released " + how + " before this release, so work"
                                            + " may have run since; fleetpoint result " + holder.getId()
                                            + " has the receipt up to then")
                            .about(holder.getId())
                            .withVerdict(Phrases.word(Verdict.BROKEN)));
            return;
        }
        // Without a key there is no telling a retry from another release.
        boolean repeated = holder.hasRelease()
                && !asked.getIdempotencyKey().isEmpty()
                && !asked.getIdempotencyKey().equals(first.getIdempotencyKey());
        callers.awaitReceipt(asked.getCaller(), holder, repeated);
    }

    int count() {
        return proposed.size();
    }

    void left(long caller) {
        proposed.remove(caller);
    }

    void refuseAll(Problem problem) {
        proposed.forEach(caller -> term.refuse(caller, problem));
    }
}
