package io.fleetpoint.coordinator.core;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.core.ledger.Ledger;
import io.fleetpoint.coordinator.log.Amendment;
import io.fleetpoint.coordinator.log.Confirmed;
import io.fleetpoint.coordinator.log.Led;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.ToAgent;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** What the leader's parts share for as long as it leads: the ledger, the time, and the way out. */
public final class Term {
    private final Ledger ledger;
    private final Consumer<Effect> effects;
    private final Led led;
    private final LongSupplier roomBytes;
    private final LeadershipCheck leadership = new LeadershipCheck(this);
    private Moment now;
    private long lastStopEndedNanos;

    Term(Ledger ledger, Consumer<Effect> effects, LongSupplier roomBytes, Moment now) {
        this.roomBytes = roomBytes;
        this.ledger = ledger;
        this.effects = effects;
        this.led = ledger.led();
        this.now = now;
        this.lastStopEndedNanos = now.nanos();
    }

    void advanceTo(Moment moment) {
        now = moment;
    }

    public Ledger ledger() {
        return ledger;
    }

    public LeadershipCheck leadership() {
        return leadership;
    }

    public long number() {
        return led.getTerm();
    }

    public String nodeId() {
        return led.getNode().getId();
    }

    public String clusterId() {
        return led.getClusterId();
    }

    /** The largest payload that this node could store; 0 if it does not know. */
    public long roomBytes() {
        return roomBytes.getAsLong();
    }

    public long nanos() {
        return now.nanos();
    }

    public long wallMillis() {
        return now.wallMillis();
    }

    public long millisSince(long earlierNanos) {
        return (now.nanos() - earlierNanos) / 1_000_000;
    }

    /** Notes that a stop ended now, and returns when the one before it did. */
    public long stopEnded() {
        long previous = lastStopEndedNanos;
        lastStopEndedNanos = now.nanos();
        return previous;
    }

    /** Stamps a command with the cluster and the term. The frame can go to any number of agents. */
    public ByteString frame(ToAgent.Builder command) {
        return command.setClusterId(clusterId()).setTerm(number()).build().toByteString();
    }

    public void propose(LogRecord.Builder record) {
        emit(new Effect.Propose(number(), record.setAtMillis(wallMillis()).build()));
    }

    public void amend(List<Amendment> amendments) {
        propose(LogRecord.newBuilder()
                .setConfirmed(Confirmed.getDefaultInstance())
                .addAllAmendments(amendments));
    }

    public void answer(long caller, Reply reply) {
        emit(new Effect.Answer(caller, reply));
    }

    public void refuse(long caller, Problem problem) {
        answer(caller, new Reply.Refused(problem));
    }

    public void keep(long operationId, Report report) {
        emit(new Effect.Keep(operationId, number(), report));
    }

    public void note(String line) {
        emit(new Effect.Note(Text.oneLine(line)));
    }

    public void emit(Effect effect) {
        effects.accept(effect);
    }
}
