package io.fleetpoint.coordinator.core.presence;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.fleetpoint.coordinator.core.Effect;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Goodbye;
import io.fleetpoint.proto.link.Hello;
import io.fleetpoint.proto.link.Pong;
import io.fleetpoint.proto.link.Refusal;
import io.fleetpoint.proto.link.ToAgent;
import io.fleetpoint.proto.link.Welcome;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes agents' frames: admits newcomers, answers heartbeats, and passes the rest on. */
public final class Reception {
    private static final int MAX_VERSION_CHARS = 128;
    private static final int MAX_SECRET_CHARS = 64;
    private static final long LONGEST_MAX_PAUSE_MILLIS = Duration.ofDays(3650).toMillis();

    /** The part of the leader that agents' frames are for. */
    public interface Listener {
        /** The CLOSE that must ride in this agent's welcome, if any. */
        @Nullable
        Close closeFor(String instanceId);

        /** The agent has been welcomed, and may have missed any command. */
        void welcomed(Contact contact);

        void heard(Contact contact, FromAgent frame);
    }

    private final Term term;
    private final Presence presence;
    private final Departures departures;
    private final Census census;
    private final Listener listener;
    private final RosterLimit limit;
    private final RosterUpdates updates;

    public Reception(Term term, Presence presence, Departures departures, Census census, Listener listener) {
        this.term = term;
        this.presence = presence;
        this.departures = departures;
        this.census = census;
        this.listener = listener;
        this.limit = new RosterLimit(term.ledger().roster().all(), presence, departures);
        this.updates = new RosterUpdates(term);
    }

    public void receive(long connection, ByteString bytes) {
        Contact contact = presence.on(connection);
        try {
            FromAgent frame = Frames.read(bytes);
            if (contact == null) {
                hello(connection, frame);
            } else if (contact.welcomed) {
                hear(contact, frame);
            }
        } catch (InvalidProtocolBufferException e) {
            refuse(connection, "a frame on the link is not a Fleetpoint message");
        } catch (Unwelcome e) {
            refuse(connection, String.valueOf(e.getMessage()));
        }
    }

    public void disconnected(long connection, boolean byAgent) {
        Contact contact = presence.on(connection);
        if (contact != null) {
            presence.detach(contact);
            if (byAgent) {
                // A frozen JVM closes nothing.
                presence.excuse(contact.instanceId, 0);
                departures.closedByAgent(contact);
            }
        }
    }

    /** The agent's join is committed, so it can be welcomed. */
    public void joined(Enrolled agent) {
        Contact contact = presence.meet(agent.getInstanceId());
        contact.joining = false;
        if (contact.connection != Contact.NO_CONNECTION && !contact.removing) {
            welcome(contact);
        }
    }

    private void hello(long connection, FromAgent frame) {
        require(frame.hasHello(), "the first frame on the link must be a hello");
        Hello hello = frame.getHello();
        Enrolled agent = enrolmentOf(hello);
        boolean ours = hello.getClusterId().equals(term.clusterId());
        require(!ours || hello.getTerm() <= term.number(), "this node is no longer the leader");

        require(
                !hello.getLeftClusterIdsList().contains(term.clusterId()),
                "the agent has left this cluster for another");
        Enrolled known = term.ledger().roster().get(agent.getInstanceId());
        require(
                known == null
                        || (known.getName().equals(agent.getName())
                                && known.getLabelsMap().equals(agent.getLabelsMap())),
                "its instance id belongs to an agent with another name or other labels");

        refuseFor(limit.admit(agent, hello.getHeartbeat()));
        Contact contact = presence.meet(agent.getInstanceId());
        require(hello.getAttempt() >= contact.attempt, "the agent has since made a newer connection");
        presence.hangUp(contact, "the agent has made a newer connection");
        presence.attach(contact, connection);
        contact.attempt = hello.getAttempt();
        contact.heartbeat = hello.getHeartbeat().toBuilder()
                .setSafepointId(ours ? hello.getSafepointId() : 0)
                .build();
        contact.goodbye = hello.hasGoodbye() ? hello.getGoodbye() : null;
        if (!ours && contact.goodbye != null) {
            contact.goodbye = contact.goodbye.toBuilder().clearSealedUnder().build();
        }
        touch(contact);
        contact.witnessed = departures.witnessed(hello);
        boolean enrolled = known != null && !contact.removing;
        if (!enrolled && !contact.joining) {
            enrol(contact, agent, hello);
        }
        // It is enrolled all the same, so that no safepoint of this cluster leaves it out.
        require(ours || hello.getSafepointId() == 0, "the agent is held by another cluster");
        if (enrolled) {
            welcome(contact);
        }
    }

    private void enrol(Contact contact, Enrolled agent, Hello hello) {
        contact.joining = true;
        contact.gates = agent.getGates();
        contact.markedLost = false;
        contact.unknownPast = !hello.getProvesExit() && !hello.getClusterId().isEmpty();
        if (!hello.getClusterId().isEmpty() && !hello.getClusterId().equals(term.clusterId())) {
            presence.expectMoreRedials();
        }
        term.propose(LogRecord.newBuilder().setJoined(agent));
    }

    private void welcome(Contact contact) {
        Enrolled agent = term.ledger().roster().get(contact.instanceId);
        if (contact.welcomed || agent == null) {
            return;
        }
        contact.welcomed = true;
        Welcome.Builder welcome = Welcome.newBuilder()
                .setHeartbeatMillis(presence.heartbeatMillis())
                .setJoinId(agent.getJoinId())
                .setAtMillis(term.wallMillis());
        contact.witnessed.stream()
                .filter(secret -> term.ledger().roster().lockedBy(secret).isEmpty())
                .forEach(welcome::addSpentLockSecrets);
        Close close = listener.closeFor(contact.instanceId);
        if (close != null) {
            welcome.setClose(close);
        }
        presence.send(contact.instanceId, term.frame(ToAgent.newBuilder().setWelcome(welcome)));
        updates.heard(contact, agent);
        listener.welcomed(contact);
    }

    private void hear(Contact contact, FromAgent frame) {
        touch(contact);
        Enrolled agent = requireNonNull(term.ledger().roster().get(contact.instanceId));
        if (frame.hasHeartbeat()) {
            refuseFor(limit.keep(contact.instanceId, frame.getHeartbeat()));
            census.count(contact, frame.getHeartbeat());
            contact.heartbeat = frame.getHeartbeat();
            updates.heard(contact, agent);
        } else if (frame.hasGoodbye()) {
            contact.goodbye = frame.getGoodbye();
        }
        if (frame.getGoodbye().getFinality() == Goodbye.Finality.EMPTY_FOR_GOOD) {
            departures.lastWord(contact);
        } else if (frame.hasHeartbeat() || frame.hasGoodbye()) {
            Pong.Builder pong = Pong.newBuilder()
                    .setHeartbeatMillis(presence.heartbeatMillis())
                    .setRecordedJoinId(agent.getUnknownWorkRecorded() ? agent.getJoinId() : 0);
            presence.send(contact.instanceId, term.frame(ToAgent.newBuilder().setPong(pong)));
        }
        listener.heard(contact, frame);
    }

    private void touch(Contact contact) {
        contact.heardNanos = term.nanos();
        contact.heardAtMillis = term.wallMillis();
    }

    private void refuse(long connection, String reason) {
        term.emit(new Effect.Send(
                connection,
                term.frame(ToAgent.newBuilder().setRefusal(Refusal.newBuilder().setReason(reason)))));
        term.emit(new Effect.Hangup(connection, reason));
        disconnected(connection, false);
    }

    private static Enrolled enrolmentOf(Hello hello) {
        require(hello.getMaxPauseMillis() > 0, "the agent's maxPause must be above zero");
        require(hello.getLockSecret().length() <= MAX_SECRET_CHARS, "the agent's lock secret is too long");
        try {
            return Enrolled.newBuilder()
                    .setInstanceId(Names.checkInstanceId(hello.getInstanceId()))
                    .setName(Names.check("agent name", hello.getName()))
                    .putAllLabels(Names.checkLabels(hello.getLabelsMap()))
                    .setVersion(Text.clip(hello.getVersion(), MAX_VERSION_CHARS))
                    .setJdk(Text.clip(hello.getJdk(), MAX_VERSION_CHARS))
                    .setGates(RosterUpdates.gatesOf(hello.getHeartbeat()))
                    .setProvesExit(hello.getProvesExit())
                    .setLockSecret(hello.getLockSecret())
                    .setMaxPauseMillis(Math.min(hello.getMaxPauseMillis(), LONGEST_MAX_PAUSE_MILLIS))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new Unwelcome(String.valueOf(e.getMessage()));
        }
    }

    private static void refuseFor(@Nullable String objection) {
        require(objection == null, String.valueOf(objection));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new Unwelcome(otherwise);
        }
    }

    private static final class Unwelcome extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unwelcome(String reason) {
            super(reason, null, false, false);
        }
    }
}
