package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.internal.gate.Barrier;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Renew;
import io.fleetpoint.proto.link.Resume;
import io.fleetpoint.proto.link.Standing;
import io.fleetpoint.proto.link.Straggler;
import io.fleetpoint.proto.link.Stragglers;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Drives the gates through safepoints: one hold, one deadline, and the accounts of those that have ended. */
final class Holds {
    static final int REMEMBERED_ACCOUNTS = 32;
    private static final int MAX_STRAGGLERS = 16;

    private final Profile profile;
    private final Barrier barrier;
    private final Session session;
    private final HookLane lane;
    private final HoldHooks hooks;
    private final long startedNanos;
    private final NavigableMap<Long, Hold> finished = new TreeMap<>();
    private @Nullable Hold hold;
    private @Nullable Stragglers lastStragglers;

    /** No id up to this one ever closes a gate again. */
    private long highestId;

    /** Whether the gates still wait for the first welcome. */
    private boolean joining = true;

    Holds(Profile profile, Barrier barrier, Session session, HookLane lane, long nowNanos) {
        this.profile = profile;
        this.barrier = barrier;
        this.session = session;
        this.lane = lane;
        this.hooks = new HoldHooks(barrier, lane);
        this.startedNanos = nowNanos;
    }

    /** The safepoint that it holds, or 0. */
    long heldId() {
        return hold == null ? 0 : hold.id;
    }

    /** The safepoint under which it is sealed, or 0. */
    long sealedId() {
        return hold != null && hold.isSealed() ? hold.id : 0;
    }

    /** The safepoint for which a goodbye can vouch, or 0. Being sealed says nothing if work can go round the gates. */
    long vouchedId() {
        if (hold == null || !barrier.incomplete(hold.gates).isEmpty()) {
            return 0;
        }
        return hold.late && barrier.hooks(hold.gates).isEmpty() ? 0 : sealedId();
    }

    long nanosToDeadline(long nowNanos) {
        return hold == null ? Long.MAX_VALUE : hold.leftNanos(nowNanos);
    }

    /** Ids mean nothing in another cluster. */
    void forgetCluster() {
        finished.clear();
        lastStragglers = null;
        highestId = 0;
    }

    void endJoin() {
        if (joining) {
            barrier.open();
            joining = false;
        }
    }

    /** Opens the gates if their time has come. If memory runs out half way, the next call does the rest. */
    void expire(long nowNanos) {
        Duration joinTimeout = profile.joinTimeout();
        if (joining && joinTimeout != null && nowNanos - startedNanos >= joinTimeout.toNanos()) {
            endJoin();
        }
        Hold due = hold;
        if (due == null || due.leftNanos(nowNanos) > 0) {
            return;
        }
        boolean draining = due.isDraining();
        boolean resuming = due.resumeHooksQueued;
        try {
            due.end(Account.HoldEnd.EXPIRED, Gate.Outcome.EXPIRED, nowNanos);
            if (draining) {
                reportStragglers(due, nowNanos);
            }
        } finally {
            barrier.open();
        }
        if (resuming && !lane.isIdle()) {
            due.noteHookFailure("the deadline opened the gates before onResume had finished");
        }
        hooks.queueResume(due);
        retire(due, nowNanos);
    }

    void close(Close close, long nowNanos) {
        long id = close.getSafepointId();
        if (hold != null && hold.id == id) {
            report(hold, nowNanos);
        } else if (id <= highestId) {
            answerFinished(id);
        } else {
            begin(new Hold(close, profile.maxPause(), nowNanos), nowNanos);
        }
    }

    void seal(long id, long nowNanos) {
        if (hold == null || hold.id != id) {
            answerFinished(id);
            return;
        }
        if (hold.sealHeard || !hold.isDraining()) {
            report(hold, nowNanos);
        }
        hold.sealHeard = true;
        sealNow();
    }

    /** Makes calls with a header wait too. */
    void sealNow() {
        if (hold != null && !hold.sealing) {
            barrier.seal();
            hold.sealing = true;
        }
    }

    void renew(Renew renew, long nowNanos) {
        if (hold == null || hold.id != renew.getSafepointId()) {
            answerFinished(renew.getSafepointId());
            return;
        }
        hold.renew(renew, nowNanos);
        report(hold, nowNanos);
    }

    void resume(Resume resume, long nowNanos) {
        long id = resume.getSafepointId();
        if (resume.getAborted() && lastStragglers != null && lastStragglers.getSafepointId() == id) {
            session.send(FromAgent.newBuilder().setStragglers(lastStragglers));
        }
        Hold held = hold;
        if (held == null || held.id != id) {
            answerFinished(id);
        } else if (held.hasEnded()) {
            report(held, nowNanos);
        } else {
            boolean sealed = held.isSealed();
            held.end(Account.HoldEnd.RESUMED, outcomeOf(resume), nowNanos);
            if (resume.getAborted() && !sealed) {
                reportStragglers(held, nowNanos);
            }
        }
    }

    private static Gate.Outcome outcomeOf(Resume resume) {
        return switch (resume.getCause()) {
            case CANCELLED -> Gate.Outcome.CANCELLED;
            case EXPIRED -> Gate.Outcome.EXPIRED;
            default -> resume.getAborted() ? Gate.Outcome.ABORTED : Gate.Outcome.RELEASED;
        };
    }

    /** For an agent that has left for good: what its hooks have stopped must still be resumed. */
    void giveUp(long nowNanos) {
        if (hold != null) {
            hold.end(Account.HoldEnd.UNKNOWN, Gate.Outcome.ABORTED, nowNanos);
        }
    }

    /** Takes every step that the gates and the hooks now allow. */
    void advance(long nowNanos) {
        Hold held = hold;
        if (held != null && held.hasEnded()) {
            hooks.queueResume(held);
            lane.advance(nowNanos);
            if (!lane.isIdle()) {
                return;
            }
            barrier.open();
            retire(held, nowNanos);
        }
        if (hold == null) {
            hooks.queueRepairs();
        }
        lane.advance(nowNanos);
        if (hold != null) {
            drain(hold, nowNanos);
        }
    }

    private void begin(Hold next, long nowNanos) {
        Hold old = hold;
        if (old != null) {
            old.end(Account.HoldEnd.SUPERSEDED, Gate.Outcome.ABORTED, nowNanos);
            hooks.queueResume(old);
            // It stays the hold until the next one is: gates that no hold owns have no deadline.
            remember(old, nowNanos);
            answerFinished(old.id);
        }
        hold = next;
        highestId = next.id;
        joining = false;
        // Stays so if memory runs out below, when the barrier might still be answering for an earlier closure.
        next.phase = Standing.Phase.FAILED;
        next.sealing = next.late || !barrier.acceptsCalls();
        barrier.close(next.gates, next.sealing);
        boolean letWorkIn = next.late && barrier.everAdmitted(next.gates);
        if (!letWorkIn) {
            hooks.queueClosing(next);
        }
        next.phase = Standing.Phase.DRAINING;
        if (letWorkIn) {
            next.fail("it joined after the safepoint began, and work had already passed its gates");
        }
    }

    private void drain(Hold held, long nowNanos) {
        if (held.isDraining() && lane.isIdle()) {
            if (!held.sealing && barrier.ownWorkLeft()) {
                held.phase = Standing.Phase.QUIET;
            } else if (held.sealing && barrier.empty()) {
                hooks.queuePause(held);
                lane.advance(nowNanos);
                if (held.isDraining() && lane.isIdle()) {
                    held.sealed(nowNanos);
                }
            }
        }
        if (held.phase != held.reported) {
            report(held, nowNanos);
        }
    }

    /** Call this only once the gates are open. */
    private void retire(Hold ended, long nowNanos) {
        remember(ended, nowNanos);
        hold = null;
        answerFinished(ended.id);
    }

    private void remember(Hold ended, long nowNanos) {
        ended.opened(barrier, nowNanos);
        finished.put(ended.id, ended);
        if (finished.size() > REMEMBERED_ACCOUNTS) {
            finished.pollFirstEntry();
        }
    }

    private void report(Hold held, long nowNanos) {
        session.send(FromAgent.newBuilder().setStanding(held.standing(nowNanos)));
        held.reported = held.phase;
    }

    /** An account is the last word, so an id that is answered with one never closes afterwards. */
    private void answerFinished(long id) {
        highestId = Math.max(highestId, id);
        Hold known = finished.get(id);
        Account account = known != null
                ? known.account()
                : Account.newBuilder()
                        .setSafepointId(id)
                        .setDetail("it never held this safepoint, or no longer remembers it")
                        .build();
        session.send(FromAgent.newBuilder().setAccount(account));
    }

    private void reportStragglers(Hold held, long nowNanos) {
        Optional<Straggler> hook = lane.straggler(nowNanos);
        Stragglers.Builder report = barrier.stragglers(MAX_STRAGGLERS - (hook.isPresent() ? 1 : 0)).toBuilder();
        hook.ifPresent(running -> report.addStragglers(running).setTotal(report.getTotal() + 1));
        lastStragglers = report.setSafepointId(held.id).build();
        session.send(FromAgent.newBuilder().setStragglers(lastStragglers));
    }
}
