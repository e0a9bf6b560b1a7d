package io.fleetpoint.coordinator.core.safepoint;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Repeater;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.proto.link.Renew;
import io.fleetpoint.proto.link.ToAgent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Renews a stop, one round at a time, and works out how long its participants have promised to stay held.
 *
 * <p>The leader keeps no lease timer. A promise is only ever derived from the time that each agent said
 * it had left, counted from before the round was sent.
 */
public final class Lease {
    private static final long ROUND_TIMEOUT_MILLIS = 3000;
    /** How long a round that every original has answered waits for a sealed latecomer. */
    private static final long LATECOMER_WAIT_MILLIS = 200;

    /** How a round ended. */
    public sealed interface Result {}

    public record Promise(long validForMillis, List<String> participants) implements Result {}

    public record Doubt(Verdict verdict, String why) implements Result {}

    private final Term term;
    private final Presence presence;
    private final Stop stop;
    private final long leaseMillis;
    private final Repeater repeater;
    private final Set<Participant> awaited = new LinkedHashSet<>();
    private long round;
    private long sentNanos;
    private boolean open;

    public Lease(Term term, Presence presence, Stop stop, long leaseMillis) {
        this.term = term;
        this.presence = presence;
        this.stop = stop;
        this.leaseMillis = leaseMillis;
        this.repeater = new Repeater(term);
    }

    /** What the answers to this leader's own CLOSE promise, if that is still most of a lease. It saves a round. */
    public @Nullable Promise fromClose() {
        if (round != 0 || !stop.timeline().sawClose() || stop.obstacle() != null) {
            return null;
        }
        Promise promise = promise(stop.timeline().closedNanos());
        return promise.validForMillis() >= leaseMillis * 9 / 10 ? promise : null;
    }

    /** Starts a round, unless one is open. */
    public void renew() {
        if (open) {
            return;
        }
        open = true;
        // The term in the high bits keeps an answer to an earlier leader from counting for this one.
        round = Math.max(round, term.number() << 32) + 1;
        sentNanos = term.nanos();
        awaited.clear();
        stop.participants().stream()
                .filter(p ->
                        !p.leftSealed && (p.original() || (p.active() && p.sealed && presence.isConnected(p.id()))))
                .forEach(awaited::add);
        repeater.reset();
        ByteString frame = frame();
        stop.participants().stream().filter(Participant::active).forEach(p -> presence.send(p.id(), frame));
    }

    public boolean isOpen() {
        return open;
    }

    public long millisSinceRound() {
        return term.millisSince(round == 0 ? stop.timeline().closedNanos() : sentNanos);
    }

    public void greet(String instanceId) {
        Participant participant = stop.participant(instanceId);
        if (open && participant != null && participant.active()) {
            presence.send(instanceId, frame());
        }
    }

    public void tick() {
        if (open && repeater.due()) {
            awaited.forEach(participant -> greet(participant.id()));
        }
    }

    /** Closes the open round if it is decided, and returns how. */
    public @Nullable Result poll() {
        Result result = open ? decide() : null;
        open &= result == null;
        return result;
    }

    private @Nullable Result decide() {
        if (stop.obstacle() != null) {
            Accounts accounts = stop.accounts();
            if (accounts.verdict() == Verdict.BROKEN) {
                return new Doubt(Verdict.BROKEN, accounts.trouble());
            }
        }
        Iterator<Participant> silent = awaited.iterator();
        while (silent.hasNext() && answered(silent.next())) {
            silent.remove();
        }
        long waited = term.millisSince(sentNanos);
        if (!awaited.isEmpty() && waited < LATECOMER_WAIT_MILLIS) {
            return null;
        }
        List<String> missing = awaited.stream()
                .filter(p -> p.original() && !answered(p))
                .map(Participant::name)
                .toList();
        if (!missing.isEmpty()) {
            return waited < ROUND_TIMEOUT_MILLIS
                    ? null
                    : new Doubt(Verdict.UNCONFIRMED, Phrases.some(missing) + " did not acknowledge the renewal");
        }
        Promise promise = promise(sentNanos);
        return promise.validForMillis() > 0
                ? promise
                : new Doubt(
                        Verdict.UNCONFIRMED,
                        "no time was left by the time that every agent had answered; a worker's maxPause may have run out");
    }

    private boolean answered(Participant participant) {
        return participant.leftSealed || participant.round == round;
    }

    private Promise promise(long sinceNanos) {
        long leastNanos = Long.MAX_VALUE;
        List<String> names = new ArrayList<>();
        for (Participant participant : stop.participants()) {
            if (participant.leftSealed) {
                names.add(participant.name());
            } else if (participant.original() || (round != 0 && participant.round == round && participant.active())) {
                names.add(participant.name());
                leastNanos = Math.min(leastNanos, participant.leftNanos);
            }
        }
        // The 1% allows for clocks that run at different rates.
        long leftNanos = leastNanos == Long.MAX_VALUE ? leaseMillis * 1_000_000 : leastNanos - leastNanos / 100;
        return new Promise((leftNanos - (term.nanos() - sinceNanos)) / 1_000_000, names);
    }

    private ByteString frame() {
        return term.frame(ToAgent.newBuilder()
                .setRenew(Renew.newBuilder()
                        .setSafepointId(stop.id())
                        .setRound(round)
                        .setLeaseMillis(leaseMillis)));
    }
}
