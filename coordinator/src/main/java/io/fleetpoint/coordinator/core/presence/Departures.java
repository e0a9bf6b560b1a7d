package io.fleetpoint.coordinator.core.presence;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.Grant;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Removed;
import io.fleetpoint.proto.Text;
import java.time.Duration;
import java.util.List;

/** How agents leave the roster: by saying goodbye, or by being lost and then forgotten. */
public final class Departures {
    private static final long FORGET_AFTER_MILLIS = Duration.ofMinutes(5).toMillis();
    private static final int SILENT_HEARTBEATS = 5;
    private static final long REDIAL_MILLIS = 1000;
    private static final long SWEEP_MILLIS = 250;
    private static final long STALL_MILLIS = 1000;

    private final Term term;
    private final Presence presence;
    private long sweptNanos;

    public Departures(Term term, Presence presence) {
        this.term = term;
        this.presence = presence;
        this.sweptNanos = term.nanos();
    }

    /** A namesake that is not heard from again was this one's predecessor. One that is, is a twin, and both stay. */
    void arrived(Enrolled newcomer) {
        for (Enrolled agent : term.ledger().roster().all()) {
            if (agent.getName().equals(newcomer.getName())
                    && !agent.getInstanceId().equals(newcomer.getInstanceId())) {
                presence.meet(agent.getInstanceId()).displaced = true;
            }
        }
    }

    /** The end of a process and a broken socket look the same from here, so one that has gates gets time to dial again. */
    void closed(Contact contact) {
        if (contact.heartbeat.getGatesCount() == 0) {
            leave(contact);
        } else {
            contact.leaving = true;
            contact.closedNanos = term.nanos();
        }
    }

    private void leave(Contact contact) {
        remove(contact, true, "it said goodbye");
    }

    /** Proposes to forget the lost agents of this name, and returns them. */
    public List<Enrolled> forget(String name, Grant grant) {
        List<Enrolled> visible =
                term.ledger().roster().all().stream().filter(grant::sees).toList();
        List<Enrolled> named =
                visible.stream().filter(agent -> agent.getName().equals(name)).toList();
        if (named.isEmpty()) {
            throw new ProblemException(
                    404,
                    "no agent is named " + Text.quote(name) + "; known agents: "
                            + Phrases.known(
                                    visible.stream().map(Enrolled::getName).toList()));
        }
        List<Enrolled> lost = named.stream()
                .filter(agent -> !presence.isConnected(agent.getInstanceId()))
                .toList();
        if (lost.isEmpty()) {
            throw new ProblemException(409, "agent " + name + " is connected; only a lost agent can be forgotten");
        }
        lost.forEach(agent -> remove(presence.meet(agent.getInstanceId()), false, "an operator asked"));
        return lost;
    }

    /** The removal is committed. */
    public void removed(String instanceId) {
        Contact contact = presence.find(instanceId);
        if (contact != null) {
            contact.removing = false;
            if (!contact.joining) {
                presence.drop(contact);
            }
        }
    }

    public void tick() {
        long sinceSweep = term.millisSince(sweptNanos);
        if (sinceSweep < SWEEP_MILLIS) {
            return;
        }
        sweptNanos = term.nanos();
        if (sinceSweep > STALL_MILLIS) {
            // This node stood still, so the silence was its own: unread frames get their turn first.
            return;
        }
        long silenceMillis = (long) SILENT_HEARTBEATS * presence.heartbeatMillis();
        for (Contact contact : presence.contacts()) {
            if (contact.welcomed
                    && term.millisSince(contact.heardNanos) > silenceMillis
                    && term.nanos() - contact.excusedUntilNanos > 0) {
                presence.hangUp(contact, "nothing was heard from the agent for " + Phrases.duration(silenceMillis));
                contact.graceEndsNanos = term.nanos();
            } else if (contact.leaving) {
                if (term.millisSince(contact.closedNanos) >= REDIAL_MILLIS) {
                    leave(contact);
                }
            } else if (contact.connection == Contact.NO_CONNECTION && !contact.joining) {
                forgetIfDue(contact);
            }
        }
    }

    private void forgetIfDue(Contact contact) {
        if (!presence.isLost(contact.instanceId)) {
            return;
        }
        if (contact.displaced) {
            remove(contact, false, "a new instance took its name");
        } else if (term.millisSince(contact.heardNanos) >= FORGET_AFTER_MILLIS) {
            remove(contact, false, "it was lost for " + Phrases.duration(FORGET_AFTER_MILLIS));
        }
    }

    private void remove(Contact contact, boolean left, String reason) {
        if (!contact.removing) {
            presence.hangUp(contact, reason);
            contact.removing = true;
            contact.joining = false;
            term.propose(LogRecord.newBuilder()
                    .setRemoved(Removed.newBuilder()
                            .setInstanceId(contact.instanceId)
                            .setLeft(left)
                            .setSealedUnder(contact.sealedUnder())
                            .setReason(reason)));
        }
    }
}
