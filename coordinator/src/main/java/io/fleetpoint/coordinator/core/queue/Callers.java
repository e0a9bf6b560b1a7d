package io.fleetpoint.coordinator.core.queue;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.StragglerView;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.ledger.Views;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Operation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The requests that wait on an operation: for it to end, or for a pause to be held. */
public final class Callers {
    private record Waiter(long operationId, boolean forHold, long deadlineNanos) {}

    private final Term term;
    private final Map<Long, Waiter> waiters = new LinkedHashMap<>();
    private final Map<Long, Set<Long>> awaitingEnd = new HashMap<>();
    private final Map<Long, Set<Long>> awaitingHold = new HashMap<>();

    public Callers(Term term) {
        this.term = term;
    }

    public int count() {
        return waiters.size();
    }

    public void awaitEnd(long caller, long operationId, long waitMillis) {
        add(caller, new Waiter(operationId, false, term.nanos() + waitMillis * 1_000_000));
    }

    /** Needs no deadline: the pause's own timeouts and each renewal round's bound the wait. */
    public void awaitHold(long caller, long operationId) {
        add(caller, new Waiter(operationId, true, 0));
    }

    private void add(long caller, Waiter waiter) {
        waiters.put(caller, waiter);
        index(waiter)
                .computeIfAbsent(waiter.operationId(), id -> new LinkedHashSet<>())
                .add(caller);
    }

    public void left(long caller) {
        Waiter waiter = waiters.remove(caller);
        Set<Long> others = waiter == null ? null : index(waiter).get(waiter.operationId());
        if (waiter != null && others != null && others.remove(caller) && others.isEmpty()) {
            index(waiter).remove(waiter.operationId());
        }
    }

    public boolean waitForHold(long operationId) {
        return awaitingHold.containsKey(operationId);
    }

    public void answerHold(long operationId, Reply reply) {
        answer(awaitingHold.remove(operationId), reply);
    }

    public void ended(Operation operation, List<StragglerView> stragglers) {
        if (awaitingEnd.containsKey(operation.getId())) {
            answer(awaitingEnd.remove(operation.getId()), Views.found(operation));
        }
        if (waitForHold(operation.getId())) {
            Problem problem = notHeld(operation);
            answerHold(
                    operation.getId(),
                    new Reply.Refused(stragglers.isEmpty() ? problem : problem.withStragglers(stragglers)));
        }
    }

    /** Why an ended pause cannot be held. */
    public static Problem notHeld(Operation pause) {
        Conclusion conclusion = pause.getConclusion();
        boolean neverHeld = conclusion.getVerdict().equals(Verdict.ABORTED);
        String why = conclusion.getError().isEmpty() ? "it was released" : conclusion.getError();
        Problem problem = Problem.of(409, neverHeld ? why : "pause " + pause.getId() + " has ended: " + why)
                .about(pause.getId());
        return neverHeld ? problem : problem.withVerdict(Phrases.word(Verdict.BROKEN));
    }

    /** Answers those whose wait is over with the operation as it stands. */
    public void tick(Function<Operation, Reply> show) {
        List<Long> due = waiters.entrySet().stream()
                .filter(entry -> !entry.getValue().forHold()
                        && term.nanos() - entry.getValue().deadlineNanos() >= 0)
                .map(Map.Entry::getKey)
                .toList();
        for (long caller : due) {
            long operationId = requireNonNull(waiters.get(caller)).operationId();
            left(caller);
            term.answer(caller, show.apply(term.ledger().operations().get(operationId)));
        }
    }

    public void refuseAll(Problem problem) {
        waiters.forEach((caller, waiter) -> term.refuse(caller, problem.about(waiter.operationId())));
    }

    private void answer(@Nullable Set<Long> callers, Reply reply) {
        if (callers != null) {
            for (long caller : callers) {
                waiters.remove(caller);
                term.answer(caller, reply);
            }
        }
    }

    private Map<Long, Set<Long>> index(Waiter waiter) {
        return waiter.forHold() ? awaitingHold : awaitingEnd;
    }
}
