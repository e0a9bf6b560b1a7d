package io.fleetpoint.coordinator.core.presence;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.core.Effect;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.proto.link.Heartbeat;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which agents can be reached now, and the way to reach them. */
public final class Presence {
    /** How long a new leader waits for the roster to reconnect before it calls anyone lost. */
    private static final long TAKEOVER_GRACE_NANOS = Duration.ofSeconds(5).toNanos();

    private static final long RECONNECT_GRACE_NANOS = Duration.ofSeconds(2).toNanos();
    private static final int LEAST_HEARTBEAT_MILLIS = 1000;
    private static final int HEARTBEATS_PER_SECOND = 2000;

    private final Term term;
    private final long redialWaitMillis;
    private final long ledSinceMillis;
    private long redialsSinceNanos;
    private final Map<String, Contact> contacts = new LinkedHashMap<>();
    private final Map<Long, Contact> byConnection = new HashMap<>();

    public Presence(Term term, long redialWaitMillis) {
        this.term = term;
        this.redialWaitMillis = redialWaitMillis;
        this.redialsSinceNanos = term.nanos();
        this.ledSinceMillis = term.wallMillis();
        for (Enrolled agent : term.ledger().roster().all()) {
            boolean lost = agent.getLostSinceMillis() != 0;
            Contact contact =
                    new Contact(agent.getInstanceId(), term.nanos(), term.nanos() + (lost ? 0 : TAKEOVER_GRACE_NANOS));
            contact.gates = agent.getGates();
            contact.markedLost = lost;
            contact.heardAtMillis = agent.getLostSinceMillis();
            contacts.put(contact.instanceId, contact);
        }
    }

    /** Whether the roster of a new cluster may still lack agents that were running before it. */
    public boolean awaitsRedials() {
        return term.ledger().isNewCluster() && term.millisSince(redialsSinceNanos) < redialWaitMillis;
    }

    /** Where one agent of an earlier cluster has come, others may follow. */
    void expectMoreRedials() {
        redialsSinceNanos = term.nanos();
    }

    /** When it was last heard or, failing that, when this leader began. */
    public long lostSinceMillis(Enrolled agent) {
        long heard = lastSeenAtMillis(agent.getInstanceId());
        return heard != 0 ? heard : ledSinceMillis;
    }

    public boolean isConnected(String instanceId) {
        Contact contact = contacts.get(instanceId);
        return contact != null && contact.welcomed;
    }

    /** Gone for longer than a reconnect takes. */
    public boolean isLost(String instanceId) {
        return isLostFor(instanceId, 0);
    }

    public boolean isLostFor(String instanceId, long millis) {
        Contact contact = contacts.get(instanceId);
        return contact == null
                || (!contact.welcomed
                        && term.nanos() - contact.graceEndsNanos >= millis * 1_000_000
                        && term.nanos() - contact.excusedUntilNanos >= 0);
    }

    /** Whether a lost agent is about to leave the roster anyway. */
    public boolean isBeingRemoved(String instanceId) {
        Contact contact = contacts.get(instanceId);
        return contact != null && (contact.removing || contact.hasEnded());
    }

    /** The time of day when it was last heard; 0 if that is not known. */
    public long lastSeenAtMillis(String instanceId) {
        Contact contact = contacts.get(instanceId);
        return contact == null ? 0 : contact.heardAtMillis;
    }

    /** Its gates and actions, as it last reported them. */
    public Heartbeat heartbeatOf(String instanceId) {
        Contact contact = contacts.get(instanceId);
        return contact == null ? Heartbeat.getDefaultInstance() : contact.heartbeat;
    }

    /** Sends the frame if the agent is connected, and says whether it was. */
    public boolean send(String instanceId, ByteString frame) {
        Contact contact = contacts.get(instanceId);
        if (contact == null || !contact.welcomed) {
            return false;
        }
        term.emit(new Effect.Send(contact.connection, frame));
        return true;
    }

    /** Expects silence from the agent for up to this long; 0 ends the excuse. */
    public void excuse(String instanceId, long millis) {
        Contact contact = contacts.get(instanceId);
        if (contact != null) {
            contact.excusedUntilNanos = term.nanos() + millis * 1_000_000;
        }
    }

    /** Grows with the fleet, so that heartbeats cost the leader the same however many agents there are. */
    int heartbeatMillis() {
        return Math.max(LEAST_HEARTBEAT_MILLIS, contacts.size() * 1000 / HEARTBEATS_PER_SECOND);
    }

    Collection<Contact> contacts() {
        return contacts.values();
    }

    @Nullable
    Contact find(String instanceId) {
        return contacts.get(instanceId);
    }

    @Nullable
    Contact on(long connection) {
        return byConnection.get(connection);
    }

    Contact meet(String instanceId) {
        return contacts.computeIfAbsent(
                instanceId, id -> new Contact(id, term.nanos(), term.nanos() + RECONNECT_GRACE_NANOS));
    }

    void drop(Contact contact) {
        contacts.remove(contact.instanceId);
    }

    void attach(Contact contact, long connection) {
        contact.connection = connection;

        byConnection.put(connection, contact);
    }

    void detach(Contact contact) {
        byConnection.remove(contact.connection);
        contact.connection = Contact.NO_CONNECTION;
        contact.welcomed = false;
        contact.closedByAgent = false;
        contact.closedNanos = term.nanos();
        contact.graceEndsNanos = term.nanos() + RECONNECT_GRACE_NANOS;
    }

    void hangUp(Contact contact, String reason) {
        if (contact.connection != Contact.NO_CONNECTION) {
            term.emit(new Effect.Hangup(contact.connection, reason));
            detach(contact);
        }
    }

    public void hangUpAll(String reason) {
        contacts.values().forEach(contact -> hangUp(contact, reason));
    }
}
