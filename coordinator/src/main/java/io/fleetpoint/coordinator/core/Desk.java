package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.AgentList;
import io.fleetpoint.coordinator.api.PauseList;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.core.ledger.Applied;
import io.fleetpoint.coordinator.core.ledger.Holders;
import io.fleetpoint.coordinator.core.ledger.OperationQueue;
import io.fleetpoint.coordinator.core.presence.Census;
import io.fleetpoint.coordinator.core.presence.Departures;
import io.fleetpoint.coordinator.core.queue.Callers;
import io.fleetpoint.coordinator.core.queue.DryRun;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
import io.fleetpoint.coordinator.core.stage.Runs;
import io.fleetpoint.coordinator.log.Cancelled;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Release;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.coordinator.log.Status;
import io.fleetpoint.coordinator.log.Submitted;
import io.fleetpoint.proto.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Serves callers' requests on the leader. Releases, renewals and cancellations never queue. */
final class Desk {
    private static final int MAX_WAITING_CALLERS = 20_000;
    private static final Problem CROWDED =
            Problem.of(429, MAX_WAITING_CALLERS + " requests are already waiting; try again later");

    private record Forgetting(AgentList views, long ticket) {}

    private final Term term;
    private final OperationQueue operations;
    private final Callers callers;
    private final Runs runs;
    private final Census census;
    private final Departures departures;
    private final DryRun dryRun;
    private final Doubts doubts;
    private final Releases releases;
    private final Map<Long, Request.Submit> submitting = new LinkedHashMap<>();
    private final Map<Long, Forgetting> forgetting = new LinkedHashMap<>();

    Desk(Term term, Callers callers, Runs runs, Census census, Departures departures, DryRun dryRun) {
        this.dryRun = dryRun;
        this.term = term;
        this.operations = term.ledger().operations();
        this.callers = callers;
        this.runs = runs;
        this.census = census;
        this.departures = departures;
        this.doubts = new Doubts(term);
        this.releases = new Releases(term, callers, runs);
    }

    void serve(Event.Asked asked) {
        Request request = asked.request();
        if (!doubts.mayBeStale(request)) {
            answer(asked);
        } else if (hasRoom()) {
            doubts.add(asked);
        } else {
            term.refuse(asked.caller(), CROWDED);
        }
    }

    /** This node still led after the oldest doubtful requests came. */
    void confirmed() {
        doubts.settle().forEach(this::answer);
        forgetting.entrySet().removeIf(entry -> {
            boolean committed = term.leadership().passed(entry.getValue().ticket());
            if (committed) {
                term.answer(entry.getKey(), new Reply.Agents(entry.getValue().views()));
            }
            return committed;
        });
    }

    void released(Release release, Applied applied) {
        releases.applied(release, applied);
    }

    private void answer(Event.Asked asked) {
        try {
            route(asked.caller(), asked.request(), asked.grant());
        } catch (ProblemException refused) {
            term.refuse(asked.caller(), refused.problem());
        } catch (RuntimeException bug) {
            Bugs.contain(bug, asked, term::emit);
        }
    }

    private void route(long caller, Request request, Grant grant) {
        if (request instanceof Request.Submit submit) {
            submit(caller, submit, grant);
        } else if (request instanceof Request.Get get) {
            checkRoom();
            awaitEnd(caller, find(get.ref(), grant), get.waitMillis());
        } else if (request instanceof Request.RenewPause renew) {
            renew(caller, renew.ref(), findPause(renew.ref(), grant));
        } else if (request instanceof Request.ReleasePause release) {
            Intake.checkKey(release.idempotencyKey());
            Operation pause = findPause(release.ref(), grant);
            if (!releases.ask(caller, release, pause, grant)) {
                requestCancel(pause);
                callers.awaitReceipt(caller, pause, false);
            }
        } else if (request instanceof Request.Cancel cancel) {
            Operation operation = find(cancel.ref(), grant);
            grant.requireControl(operation.getSpec());
            requestCancel(operation);
            awaitEnd(caller, operation, Callers.ENDING_WAIT_MILLIS);
        } else if (request instanceof Request.ListOperations list) {
            term.answer(caller, new Reply.Page(History.page(operations, list, grant)));
        } else if (request instanceof Request.CheckPause check) {
            term.answer(caller, dryRun.check(grant.confine(check.spec()), grant));
        } else if (request instanceof Request.ListPauses) {
            term.answer(
                    caller,
                    new Reply.Pauses(new PauseList(runs.pauses()
                            .filter(open -> grant.covers(open.operation().selector()))
                            .toList())));
        } else if (request instanceof Request.ListAgents list) {
            term.answer(
                    caller,
                    new Reply.Agents(census.list(term.ledger()
                            .roster()
                            .select(grant.narrow(list.selector()).toString()))));
        } else if (request instanceof Request.Forget forget) {
            forget(caller, departures.forget(forget.name(), grant));
        } else if (request instanceof Request.ForgetMatching forget) {
            forget(caller, departures.forget(grant.narrow(forget.selector())));
        } else if (request instanceof Request.Announce announce) {
            if (!term.ledger().nodes().contains(announce.node())) {
                term.propose(LogRecord.newBuilder().setAnnounced(announce.node()));
            }
            term.answer(caller, new Reply.Noted());
        }
    }

    private void submit(long caller, Request.Submit submit, Grant grant) {
        checkRoom();
        Submitted.Builder record = Intake.record(submit, grant).setCaller(caller);
        submitting.put(caller, submit);
        term.propose(LogRecord.newBuilder().setSubmitted(record));
    }

    /** The request is committed, so it can be answered or set to wait. */
    void submitted(Submitted submitted, Applied applied) {
        long caller = submitted.getCaller();
        Request.Submit submit = submitting.remove(caller);
        if (submit == null) {
            return;
        }
        if (applied.refusal() != null) {
            term.refuse(caller, applied.refusal());
        } else if (Specs.isPause(submit.spec())) {
            awaitHold(caller, operations.get(applied.operationId()));
        } else {
            awaitEnd(caller, operations.get(applied.operationId()), submit.waitMillis());
        }
    }

    /** The removals are proposed, so they are committed once any later record is. */
    private void forget(long caller, List<Enrolled> lost) {
        forgetting.put(
                caller, new Forgetting(census.list(lost), term.leadership().begin()));
    }

    private void renew(long caller, String ref, Operation pause) {
        Stage hold = term.ledger().stages().holdOf(pause.getId());
        String doubt = hold != null && ref.equals(pause.getSpec().getName()) ? Holders.doubt(hold) : null;
        if (doubt != null) {
            throw new ProblemException(Problem.of(409, doubt).withVerdict(Phrases.word(Verdict.UNCONFIRMED)));
        }
        if (!pause.hasConclusion() && pause.getStatus() != Status.HELD) {
            throw new ProblemException(Problem.of(409, "pause " + pause.getId() + " is not held yet")
                    .about(pause.getId()));
        }
        awaitHold(caller, pause);
    }

    private void requestCancel(Operation operation) {
        if (!operation.hasConclusion() && !operation.getCancelRequested()) {
            term.propose(
                    LogRecord.newBuilder().setCancelled(Cancelled.newBuilder().setOperationId(operation.getId())));
        }
    }

    private void awaitHold(long caller, Operation pause) {
        if (pause.hasConclusion()) {
            term.refuse(caller, Callers.notHeld(pause));
        } else {
            callers.awaitHold(caller, pause.getId());
            runs.advance(pause.getStageId());
        }
    }

    private void awaitEnd(long caller, Operation operation, long waitMillis) {
        if (operation.hasConclusion() || waitMillis <= 0) {
            term.answer(caller, runs.show(operation));
        } else {
            callers.awaitEnd(caller, operation.getId(), waitMillis);
        }
    }

    void left(long caller) {
        submitting.remove(caller);
        forgetting.remove(caller);
        doubts.left(caller);
        releases.left(caller);
        callers.left(caller);
    }

    void refuseAll(Problem problem) {
        submitting.keySet().forEach(caller -> term.refuse(caller, problem));
        forgetting.keySet().forEach(caller -> term.refuse(caller, problem));
        doubts.refuseAll(problem);
        releases.refuseAll(problem);
        callers.refuseAll(problem);
    }

    private boolean hasRoom() {
        return callers.count() + submitting.size() + doubts.count() + releases.count() < MAX_WAITING_CALLERS;
    }

    private void checkRoom() {
        if (!hasRoom()) {
            throw new ProblemException(CROWDED);
        }
    }

    private Operation find(String ref, Grant grant) {
        Operation operation = term.ledger().holders().find(ref);
        if (operation == null || !grant.covers(operation.getSpec().getSelector())) {
            throw new ProblemException(
                    404,
                    "no operation has the id or name " + Text.quote(ref) + "; fleetpoint ops lists the recent ones");
        }
        return operation;
    }

    private Operation findPause(String ref, Grant grant) {
        Operation operation = find(ref, grant);
        grant.requireControl(operation.getSpec());
        if (!Specs.isPause(operation.getSpec())) {
            throw new ProblemException(
                    409,
                    "operation " + operation.getId() + " is a "
                            + operation.getSpec().getType() + ", not a pause");
        }
        return operation;
    }
}
