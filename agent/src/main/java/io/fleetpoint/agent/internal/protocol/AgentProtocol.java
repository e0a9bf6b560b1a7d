package io.fleetpoint.agent.internal.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import io.fleetpoint.agent.internal.gate.Barrier;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Heartbeat;
import io.fleetpoint.proto.link.Hello;
import io.fleetpoint.proto.link.ToAgent;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One agent as a state machine. Inputs come one at a time, with a time that never goes back; the same inputs
 * give the same calls to the barrier and the ports.
 *
 * <p>Every input first expires a deadline that has passed, so a hold that has run out is never called unbroken,
 * however late the ticks are.
 */
public final class AgentProtocol {
    private final Profile profile;
    private final Barrier barrier;
    private final Ports ports;
    private final Allegiance allegiance = new Allegiance();
    private final Rotation rotation = new Rotation();
    private final Session session;
    private final HookLane holdLane;
    private final HookLane prepareLane;
    private final Holds holds;
    private final Preparations preparations;
    private final Uploads uploads;
    private final Jobs jobs;
    private final Departure departure;
    private final UnknownWork unknownWork;
    private List<String> actions = List.of();
    private boolean declarationsUnsent;

    /** The barrier must be shut: it stays so until the first welcome or the join timeout. */
    public AgentProtocol(Profile profile, Barrier barrier, Ports ports, long nowNanos) {
        this.profile = profile;
        this.barrier = barrier;
        this.ports = ports;
        session = new Session(ports);
        holdLane = new HookLane(ports, profile.hookTimeout());
        prepareLane = new HookLane(ports, profile.hookTimeout());
        holds = new Holds(profile, barrier, session, holdLane, nowNanos);
        preparations = new Preparations(barrier, session, prepareLane);
        uploads = new Uploads(ports, session, holds);
        jobs = new Jobs(ports, session, holds, uploads);
        departure = new Departure(barrier, session, holds, holdLane);
        unknownWork = new UnknownWork(barrier);
    }

    /** A new connection is open, in place of any other. */
    public void connected(HostLocks locks, long nowNanos) {
        holds.expire(nowNanos);
        if (departure.isGone() || session.wasDismissed()) {
            return;
        }
        Hello.Builder hello = Hello.newBuilder()
                .setInstanceId(profile.instanceId())
                .setName(profile.name())
                .putAllLabels(new TreeMap<>(profile.labels()))
                .setVersion(profile.version())
                .setJdk(profile.jdk())
                .setMaxPauseMillis(profile.maxPause().toMillis())
                .setProvesExit(true)
                .setLockSecret(locks.own())
                .addAllFreedLockSecrets(locks.freed())
                .setSafepointId(holds.heldId())
                .setHeartbeat(heartbeat());
        allegiance.describe(hello);
        session.open(hello, nowNanos);
        advance(nowNanos);
    }

    public void disconnected(long nowNanos) {
        session.closed();
        changed(nowNanos);
    }

    /** Takes an encoded {@code ToAgent} from the current connection. */
    public void received(byte[] bytes, long nowNanos) {
        holds.expire(nowNanos);
        if (session.isConnected()) {
            try {
                receive(ToAgent.parseFrom(bytes), nowNanos);
            } catch (InvalidProtocolBufferException e) {
                session.drop("it sent a garbled frame: " + e.getMessage());
            }
        }
        advance(nowNanos);
    }

    /** Call this about every 50 ms, and at {@link #nanosToDeadline}. It also ticks the barrier. */
    public void tick(long nowNanos) {
        holds.expire(nowNanos);
        barrier.tick(nowNanos);
        if (session.isSilent(nowNanos)) {
            session.drop(session.isWelcomed() ? "it fell silent" : "it sent no welcome");
        }
        advance(nowNanos);
    }

    /** For {@link Barrier.Listener#drainChanged}. */
    public void drainChanged(long nowNanos) {
        changed(nowNanos);
    }

    /** For {@link Barrier.Listener#declarationsChanged}. */
    public void declarationsChanged(long nowNanos) {
        declarationsUnsent = true;
        changed(nowNanos);
    }

    /** Sets the names of the worker's actions. Only a worker that offers an action is given its parts. */
    public void offer(Collection<String> names, long nowNanos) {
        actions = List.copyOf(names);
        declarationsChanged(nowNanos);
    }

    /** A hook has returned; {@code thrown} describes what it threw, if anything. */
    public void hookReturned(HookCall call, @Nullable String thrown, long nowNanos) {
        holds.expire(nowNanos);
        (call.kind == HookCall.Kind.PREPARE ? prepareLane : holdLane).returned(call, thrown);
        advance(nowNanos);
    }

    /** Ask at the very moment a body would start. If the answer is no, the job is over. */
    public boolean bodyMayStart(Job job, long nowNanos) {
        holds.expire(nowNanos);
        boolean may = jobs.mayStart(job, nowNanos);
        advance(nowNanos);
        return may;
    }

    public void bodyReturned(Job job, Result result, long nowNanos) {
        holds.expire(nowNanos);
        jobs.returned(job, result, nowNanos);
        advance(nowNanos);
    }

    public void uploadEnded(Upload upload, Upload.Ending ending, long nowNanos) {
        uploads.ended(upload, ending, nowNanos);
        changed(nowNanos);
    }

    /** The JVM is exiting: the agent says goodbye and keeps obeying. */
    public void exiting(long nowNanos) {
        changed(nowNanos);
        departure.sayGoodbye();
    }

    /** Every shutdown hook has ended, so the JVM is about to halt: no more work gets in, and the agent says so. */
    public void halting(long nowNanos) {
        holds.expire(nowNanos);
        departure.halt(nowNanos);
        advance(nowNanos);
    }

    /** The gates refuse work for good, and the agent leaves once they are empty. */
    public void close(long nowNanos) {
        holds.expire(nowNanos);
        departure.close();
        advance(nowNanos);
    }

    /** {@link Long#MAX_VALUE} if nothing is held. */
    public long nanosToDeadline(long nowNanos) {
        return holds.nanosToDeadline(nowNanos);
    }

    /** False while a rolling step has taken the worker out of rotation. */
    public boolean isReady(long nowNanos) {
        return rotation.isReady(nowNanos);
    }

    public boolean isConnected() {
        return session.isConnected();
    }

    public boolean isWelcomed() {
        return session.isWelcomed();
    }

    public boolean goodbyeWasHeard() {
        return session.goodbyeWasHeard();
    }

    /** Whether a leader has all that it needs to take this agent off the roster. */
    public boolean lastWordWasHeard() {
        return session.lastWordWasHeard();
    }

    /** Whether the agent is known to have left the roster. */
    public boolean wasDismissed() {
        return session.wasDismissed();
    }

    /** After {@link #close}: the gates are empty for good. */
    public boolean hasDrained() {
        return departure.hasDrained();
    }

    /** After {@link #close}: the agent has left and its last hook has ended, so it needs no more inputs. */
    public boolean isFinished() {
        return departure.isGone() && holdLane.isIdle();
    }

    private void receive(ToAgent frame, long nowNanos) {
        if (frame.hasRefusal()) {
            session.drop(
                    "it refused this agent: " + Text.clip(frame.getRefusal().getReason(), 512));
            return;
        }
        Optional<String> objection = allegiance.objection(frame, holds.heldId() != 0);
        if (frame.hasWelcome()) {
            objection.ifPresentOrElse(session::drop, () -> welcome(frame, nowNanos));
        } else if (objection.isEmpty() && session.isWelcomed() && allegiance.isOwnCluster(frame)) {
            allegiance.follow(frame);
            session.heard(nowNanos);
            obey(frame, nowNanos);
        }
    }

    private void welcome(ToAgent frame, long nowNanos) {
        if (!allegiance.isOwnCluster(frame)) {
            holds.forgetCluster();
            preparations.forgetCluster();
            jobs.forgetCluster();
            uploads.discardAll();
            rotation.forgetCluster();
            session.forgetCluster();
            unknownWork.forgetCluster();
        }
        allegiance.follow(frame);
        session.heard(nowNanos);
        session.welcomed(frame.getWelcome().getHeartbeatMillis(), nowNanos);
        // The coarse clock dates the unknown work, and may have stood still with the JVM.
        barrier.tick(nowNanos);
        unknownWork.welcomed(frame.getWelcome());
        if (declarationsUnsent || unknownWork.isUnrecorded()) {
            session.beat(heartbeat(), nowNanos);
        }
        session.repeatGoodbye();
        if (frame.getWelcome().getSpentLockSecretsCount() > 0) {
            ports.discardLocks(frame.getWelcome().getSpentLockSecretsList());
        }
        if (frame.getWelcome().hasClose()) {
            holds.close(frame.getWelcome().getClose(), nowNanos);
        }
        holds.endJoin();
    }

    private void obey(ToAgent frame, long nowNanos) {
        switch (frame.getBodyCase()) {
            case PONG -> {
                session.ponged(frame.getPong());
                unknownWork.ponged(frame.getPong());
            }
            case PREPARE -> preparations.prepare(frame.getPrepare());
            case CLOSE -> holds.close(frame.getClose(), nowNanos);
            case SEAL -> holds.seal(frame.getSeal().getSafepointId(), nowNanos);
            case RENEW -> holds.renew(frame.getRenew(), nowNanos);
            case RESUME -> holds.resume(frame.getResume(), nowNanos);
            case RUN -> jobs.run(frame.getRun(), nowNanos);
            case READINESS -> rotation.obey(frame.getReadiness(), nowNanos);
            default -> {
                // A command from a newer coordinator.
            }
        }
    }

    private void changed(long nowNanos) {
        holds.expire(nowNanos);
        advance(nowNanos);
    }

    private void advance(long nowNanos) {
        // A hold may have been born with no time at all.
        holds.expire(nowNanos);
        holds.advance(nowNanos);
        prepareLane.advance(nowNanos);
        jobs.advance(nowNanos);
        uploads.advance(nowNanos);
        departure.advance(nowNanos);
        if (departure.isGone()) {
            uploads.discardAll();
        }
        if (session.isHeartbeatDue(nowNanos) || (declarationsUnsent && session.isWelcomed())) {
            session.beat(heartbeat(), nowNanos);
        }
    }

    private Heartbeat heartbeat() {
        declarationsUnsent = false;
        Heartbeat.Builder heartbeat = Heartbeat.newBuilder();
        ports.jvmTotals().ifPresent(heartbeat::setJvm);
        barrier.census().forEach(gate -> heartbeat.addGates(unknownWork.addTo(gate)));
        return heartbeat.addAllActions(actions).setSafepointId(holds.heldId()).build();
    }
}
