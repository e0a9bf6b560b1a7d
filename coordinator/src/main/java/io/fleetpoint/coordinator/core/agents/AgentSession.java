package io.fleetpoint.coordinator.core.agents;

import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.proto.link.Goodbye;
import io.fleetpoint.proto.link.Heartbeat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the leader knows of one agent instance beyond the roster. */
public final class AgentSession {
    static final long NO_CONNECTION = -1;

    final String instanceId;
    long connection = NO_CONNECTION;
    long attempt;
    boolean welcomed;
    /** When it was last heard or, if it has not been, when this leader began. */
    long heardNanos;

    long heardAtMillis;
    /** Until when its absence may be only a reconnect. */
    long graceEndsNanos;
    /** Until when its silence is explained by a body that freezes its JVM. */
    long silenceExpectedUntilNanos;

    boolean joining;
    boolean removing;

    long closedNanos;
    boolean closedByAgent;

    /** The secrets in its hello that proved an agent of the roster dead. */
    List<String> witnessed = List.of();

    /** What the roster will say of it once this leader's proposals are applied. */
    Enrolled.Gates gates = Enrolled.Gates.UNKNOWN;

    boolean markedLost;
    long unknownWorkProposedFor;

    /** An agent of release 0.1.0 that had been in a roster before: it cannot say when it worked, so it counts as always. */
    boolean unknownPast;

    Heartbeat heartbeat = Heartbeat.getDefaultInstance();

    @Nullable
    Goodbye goodbye;

    AgentSession(String instanceId, long nowNanos, long graceEndsNanos) {
        this.instanceId = instanceId;
        this.heardNanos = nowNanos;
        this.silenceExpectedUntilNanos = nowNanos;
        this.graceEndsNanos = graceEndsNanos;
    }

    public String instanceId() {
        return instanceId;
    }

    /** The safepoint that it last said it holds, or 0. */
    public long safepointId() {
        return heartbeat.getSafepointId();
    }

    /** Whether it has given a last word that proves its end. A JVM that falls silent while halting may be frozen. */
    boolean hasEnded() {
        Goodbye.Finality finality = goodbye == null ? Goodbye.Finality.LINGERING : goodbye.getFinality();
        return finality == Goodbye.Finality.EMPTY_FOR_GOOD || (finality == Goodbye.Finality.HALTING && closedByAgent);
    }

    /** The safepoint under which it said goodbye with sealed gates, or 0. */
    public long sealedUnder() {
        return goodbye == null ? 0 : goodbye.getSealedUnder();
    }
}
