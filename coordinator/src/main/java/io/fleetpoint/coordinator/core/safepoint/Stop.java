package io.fleetpoint.coordinator.core.safepoint;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Repeater;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Standing;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes one safepoint's participants through CLOSE, SEAL and RESUME. It never decides to resume: its
 * owner does, since a pause must first commit its end.
 *
 * <p>Each frame costs constant time, because the fleet stands still while they are handled.
 */
public final class Stop {
    public enum Phase {
        CLOSING,
        SEALING,
        SEALED,
        RESUMING
    }

    /** Long enough for a worker's {@code onResume} hook to time out and be reported. */
    private static final long ACCOUNT_WAIT_MILLIS = 8000;

    private static final long LOST_ACCOUNT_WAIT_MILLIS = 1000;
    /** Short, because the caller of an aborted pause is waiting to hear who was in the way. */
    private static final long ABORT_WAIT_MILLIS = 500;

    private final Commands commands;
    private final Presence presence;
    private final long id;
    private final Spec spec;
    private final Map<String, Participant> participants = new LinkedHashMap<>();
    private final Repeater repeater;
    private final Timeline timeline;
    private Phase phase = Phase.SEALED;
    private boolean aborted;
    private int notQuiet;
    private int notSealed;
    private int unaccounted;
    private @Nullable String obstacle;
    private @Nullable String lapse;

    /** A stop that was not {@link #close closed} here is inherited: it counts as sealed and has no timings. */
    public Stop(Term term, Presence presence, Stage stage, Spec spec) {
        this.commands = new Commands(term, stage.getId(), spec);
        this.presence = presence;
        this.id = stage.getId();
        this.spec = spec;
        this.repeater = new Repeater(term);
        this.timeline = new Timeline(term);
        update(stage);
    }

    public void close() {
        phase = Phase.CLOSING;
        notQuiet = notSealed = (int)
                participants.values().stream().filter(Participant::original).count();
        timeline.closed();
        broadcast(commands.closeFrame(false), Participant::original);
    }

    public void resume(boolean abort) {
        if (phase == Phase.RESUMING) {
            return;
        }
        phase = Phase.RESUMING;
        aborted = abort;
        timeline.resumed();
        unaccounted =
                (int) participants.values().stream().filter(Participant::active).count();
        // One that left sealed gets it too: its gates stay shut, but its hooks are owed their onResume.
        broadcast(commands.resume(aborted), p -> !p.member.getContested());
    }

    /** Takes in the members that have joined or gone since the stage began. */
    public void update(Stage stage) {
        for (Member member : stage.getMembersList()) {
            Participant participant =
                    participants.computeIfAbsent(member.getInstanceId(), absent -> new Participant(member));
            participant.member = member;
            participant.leftSealed |= member.getLeftSealed();
            if (member.getGone() && !participant.leftSealed && participant.original()) {
                obstruct(participant.name() + " left the fleet");
            }
        }
        unaccounted =
                (int) participants.values().stream().filter(Participant::active).count();
    }

    public @Nullable Close closeFor(String instanceId) {
        Participant participant = participants.get(instanceId);
        // A latecomer is closed even now: only then can it vouch that it let nothing in.
        boolean due =
                participant != null && participant.active() && (phase != Phase.RESUMING || !participant.original());
        return participant != null && due ? commands.close(!participant.original()) : null;
    }

    public void greet(Contact contact) {
        Participant participant = participants.get(contact.instanceId());
        if (participant != null) {
            noteGoodbye(participant, contact);
            if (phase == Phase.RESUMING || phase == Phase.SEALING) {
                prompt(participant);
            }
        }
    }

    public void heard(Contact contact, FromAgent frame) {
        Participant participant = participants.get(contact.instanceId());
        if (participant == null) {
            return;
        }
        switch (frame.getBodyCase()) {
            case STANDING -> standing(participant, frame.getStanding());
            case ACCOUNT -> account(participant, frame.getAccount());
            case STRAGGLERS ->
                participant.stragglers = frame.getStragglers().getStragglersList().stream()
                        .limit(16)
                        .toList();
            case GOODBYE -> noteGoodbye(participant, contact);
            case HEARTBEAT -> {
                // It does not hold this id: either the CLOSE or its account of an expiry went missing.
                if (contact.safepointId() != id && phase == Phase.SEALED && participant.active()) {
                    sendClose(participant);
                }
            }
            default -> {}
        }
    }

    private void standing(Participant participant, Standing standing) {
        switch (standing.getPhase()) {
            case QUIET -> progress(participant, false);
            case SEALED -> {
                if (standing.getRound() >= participant.round) {
                    participant.round = standing.getRound();
                    participant.leftNanos = standing.getLeftNanos();
                }
                progress(participant, true);
            }
            case FAILED -> {
                participant.failure = standing.getFailure();
                obstruct(participant.name() + ": " + participant.trouble());
            }
            default -> {}
        }
    }

    private void progress(Participant participant, boolean sealed) {
        if (participant.original()) {
            notQuiet -= participant.quiet ? 0 : 1;
            notSealed -= sealed && !participant.sealed ? 1 : 0;
        }
        participant.quiet = true;
        participant.sealed |= sealed;
        // Answers that sat unread while this node stood still may describe holds that have since expired.
        checkDrainTimeout();
        if (!draining() || obstacle != null) {
            return;
        }
        if (notSealed == 0) {
            phase = Phase.SEALED;
            timeline.sealed();
        } else if (notQuiet == 0 && phase == Phase.CLOSING) {
            phase = Phase.SEALING;
            broadcast(commands.seal(), p -> p.original() && !p.sealed);
        }
    }

    private void account(Participant participant, Account account) {
        if (participant.account != null) {
            return;
        }
        unaccounted -= participant.active() ? 1 : 0;
        participant.account = account;
        if (phase == Phase.RESUMING) {
            timeline.accounted();
        } else if (!participant.leftSealed) {
            obstruct(participant.name() + ": " + participant.trouble());
            if (participant.original() && lapse == null) {
                lapse = participant.name() + ": " + participant.trouble();
            }
        }
    }

    private void noteGoodbye(Participant participant, Contact contact) {
        if (contact.sealedUnder() == id && !participant.leftSealed) {
            unaccounted -= participant.active() ? 1 : 0;
            participant.leftSealed = true;
            progress(participant, true);
        }
    }

    public void tick() {
        checkDrainTimeout();
        if (repeater.due()) {
            participants.values().forEach(this::prompt);
        }
    }

    private void checkDrainTimeout() {
        if (draining() && obstacle == null && timeline.millisSinceClose() >= spec.getDrainTimeoutMillis()) {
            List<String> late = participants.values().stream()
                    .filter(p -> p.original() && !(phase == Phase.CLOSING ? p.quiet : p.sealed))
                    .map(p -> presence.isConnected(p.id()) ? p.name() : p.name() + " (lost)")
                    .toList();
            obstruct((late.isEmpty() ? "the fleet" : Phrases.some(late)) + " did not drain within "
                    + Phrases.duration(spec.getDrainTimeoutMillis()));
        }
    }

    /** Repeats the command that the participant has not answered. */
    private void prompt(Participant participant) {
        if (!participant.active()) {
            return;
        }
        if (phase == Phase.RESUMING) {
            presence.send(participant.id(), commands.resume(aborted));
        } else if (!participant.sealed && participant.failure == null) {
            if (phase == Phase.SEALING && participant.original()) {
                presence.send(participant.id(), commands.seal());
            } else if (!participant.quiet) {
                sendClose(participant);
            }
        }
    }

    private void obstruct(String why) {
        if (obstacle == null) {
            obstacle = why;
        }
    }

    private boolean draining() {
        return phase == Phase.CLOSING || phase == Phase.SEALING;
    }

    public Phase phase() {
        return phase;
    }

    /** The first reason that the fleet cannot be called stopped, or null. */
    public @Nullable String obstacle() {
        return obstacle;
    }

    /** Set once an original participant's hold has ended by itself, which outlasts every promise made. */
    public @Nullable String lapse() {
        return lapse;
    }

    /** Whether everyone has given an account, or has had long enough. */
    public boolean settled() {
        if (phase != Phase.RESUMING) {
            return false;
        }
        long waited = timeline.millisSinceResume();
        if (unaccounted == 0 || waited >= (aborted ? ABORT_WAIT_MILLIS : ACCOUNT_WAIT_MILLIS)) {
            return true;
        }
        return waited >= LOST_ACCOUNT_WAIT_MILLIS
                && participants.values().stream().noneMatch(p -> p.active() && !presence.isLost(p.id()));
    }

    public Accounts accounts() {
        return new Accounts(participants.values());
    }

    public Timeline timeline() {
        return timeline;
    }

    long id() {
        return id;
    }

    Collection<Participant> participants() {
        return participants.values();
    }

    @Nullable
    Participant participant(String instanceId) {
        return participants.get(instanceId);
    }

    private void broadcast(ByteString frame, Predicate<Participant> to) {
        repeater.reset();
        for (Participant participant : participants.values()) {
            if (to.test(participant)) {
                presence.send(participant.id(), frame);
            }
        }
    }

    private void sendClose(Participant participant) {
        presence.send(participant.id(), commands.closeFrame(!participant.original()));
    }
}
