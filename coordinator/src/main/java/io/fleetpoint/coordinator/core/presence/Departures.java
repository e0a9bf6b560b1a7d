package io.fleetpoint.coordinator.core.presence;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.Effect;
import io.fleetpoint.coordinator.core.Grant;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.log.Amendment;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Removed;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Hello;
import io.fleetpoint.proto.link.Pong;
import io.fleetpoint.proto.link.ToAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * How agents leave the roster. One that vanishes is lost and may still be writing, so it stays until it is proved
 * dead, by its own last word or by a witness on its host, or until an operator forgets it. Only one without gates
 * expires.
 */
public final class Departures {
    private static final long EXPIRY_MILLIS = Duration.ofMinutes(5).toMillis();
    private static final int SILENT_HEARTBEATS = 5;
    /** How long after its link closes a JVM that said it was halting is taken to have done so. */
    private static final long HALT_MILLIS = 1000;

    private static final long MARK_LOST_MILLIS = 3000;
    private static final int MARKS_PER_RECORD = 1000;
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

    /** Removes the agents whose lock files a newcomer found free, and returns the secrets that proved something. */
    List<String> witnessed(Hello hello) {
        List<String> spent = new ArrayList<>();
        for (String secret : hello.getFreedLockSecretsList()) {
            List<String> dead = secret.equals(hello.getLockSecret())
                    ? List.of()
                    : term.ledger().roster().lockedBy(secret);
            dead.forEach(id -> remove(presence.meet(id), proved("an agent on its host found its process gone")));
            if (!dead.isEmpty()) {
                spent.add(secret);
            }
        }
        return spent;
    }

    /** Its gates are empty for good. Its link stays open, so that it can be told when the log has that. */
    void lastWord(Contact contact) {
        contact.welcomed = false;
        propose(contact, proved("it gave its last word"));
    }

    /** An agent of release 0.1.0 has no last word, but if it has no gates either, none is needed. */
    void closedByAgent(Contact contact) {
        contact.closedByAgent = true;
        Enrolled agent = term.ledger().roster().get(contact.instanceId);
        if (agent != null
                && !agent.getProvesExit()
                && contact.goodbye != null
                && contact.gates == Enrolled.Gates.NONE) {
            remove(contact, proved("it said goodbye"));
        }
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
        return forgetAll(lost);
    }

    /** The same for the lost agents that match. Those that have yet to find a new leader stay. */
    public List<Enrolled> forget(Selector selector) {
        if (selector.matchesAll() && term.ledger().roster().crowdedOut() > 0) {
            term.propose(LogRecord.newBuilder().setRemoved(Removed.newBuilder().setForgetsCrowdedOut(true)));
        }
        return forgetAll(term.ledger().roster().all().stream()
                .filter(agent -> selector.matches(agent) && isGone(agent.getInstanceId()))
                .toList());
    }

    private boolean isGone(String instanceId) {
        return presence.isLost(instanceId)
                || (!presence.isConnected(instanceId) && presence.lastSeenAtMillis(instanceId) != 0);
    }

    private List<Enrolled> forgetAll(List<Enrolled> lost) {
        lost.forEach(agent -> remove(presence.meet(agent.getInstanceId()), forgotten("an operator asked")));
        return lost;
    }

    /**
     * Gives up one lost agent's entry, so that a live agent can have its room. One that has gates is still counted,
     * and refuses safepoints. Returns false if none is lost.
     */
    boolean makeRoom() {
        Optional<Contact> longestLost = presence.contacts().stream()
                .filter(contact -> contact.markedLost && !contact.removing && presence.isLost(contact.instanceId))
                .min(Comparator.<Contact, Boolean>comparing(contact -> contact.gates != Enrolled.Gates.NONE)
                        .thenComparingLong(contact -> contact.heardAtMillis));
        longestLost.ifPresent(contact -> remove(
                contact, forgotten("the roster needed its room").setCrowdedOut(contact.gates != Enrolled.Gates.NONE)));
        return longestLost.isPresent();
    }

    /** The removal is committed. */
    public void removed(String instanceId) {
        Contact contact = presence.find(instanceId);
        if (contact == null) {
            return;
        }
        contact.removing = false;
        if (!contact.joining) {
            if (contact.connection != Contact.NO_CONNECTION) {
                term.emit(new Effect.Send(
                        contact.connection,
                        term.frame(
                                ToAgent.newBuilder().setPong(Pong.newBuilder().setDismissed(true)))));
                presence.hangUp(contact, "the agent has left");
            }
            presence.drop(contact);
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
        List<Amendment> marks = new ArrayList<>();
        for (Contact contact : presence.contacts()) {
            if (contact.welcomed
                    && term.millisSince(contact.heardNanos) > silenceMillis
                    && term.nanos() - contact.excusedUntilNanos > 0) {
                presence.hangUp(contact, "nothing was heard from the agent for " + Phrases.duration(silenceMillis));
                contact.graceEndsNanos = term.nanos();
            } else if (contact.connection == Contact.NO_CONNECTION && !contact.joining && !contact.removing) {
                sweep(contact, marks);
            }
        }
        if (!marks.isEmpty()) {
            term.amend(marks);
        }
    }

    private void sweep(Contact contact, List<Amendment> marks) {
        Enrolled agent = term.ledger().roster().get(contact.instanceId);
        if (contact.hasEnded()) {
            if (term.millisSince(contact.closedNanos) >= HALT_MILLIS) {
                remove(contact, proved("it gave its last word"));
            }
        } else if (contact.gates == Enrolled.Gates.NONE
                && presence.isLost(contact.instanceId)
                && term.millisSince(contact.heardNanos) >= EXPIRY_MILLIS) {
            remove(contact, forgotten("it had no gates, and was lost for " + Phrases.duration(EXPIRY_MILLIS)));
        } else if (agent != null
                && !contact.markedLost
                && marks.size() < MARKS_PER_RECORD
                && presence.isLostFor(contact.instanceId, MARK_LOST_MILLIS)) {
            contact.markedLost = true;
            marks.add(Amendment.newBuilder()
                    .setInstanceId(contact.instanceId)
                    .setLostSinceMillis(presence.lostSinceMillis(agent))
                    .build());
        }
    }

    private static Removed.Builder proved(String how) {
        return Removed.newBuilder().setLeft(true).setReason(how);
    }

    private static Removed.Builder forgotten(String why) {
        return Removed.newBuilder().setReason(why);
    }

    private void remove(Contact contact, Removed.Builder removal) {
        if (!contact.removing) {
            presence.hangUp(contact, removal.getReason());
            propose(contact, removal);
        }
    }

    private void propose(Contact contact, Removed.Builder removal) {
        contact.removing = true;
        contact.joining = false;
        term.propose(LogRecord.newBuilder()
                .setRemoved(removal.setInstanceId(contact.instanceId).setSealedUnder(contact.sealedUnder())));
    }
}
