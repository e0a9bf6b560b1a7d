package io.fleetpoint.coordinator.core.safepoint;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Repeater;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.ResumeCause;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Standing;
import java.util.ArrayList;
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

    /** How long a latecomer that has other gates gets to make one of the paused ones. */
    private static final long GATE_GRACE_MILLIS = 2000;

    private final Term term;
    private final Commands commands;
    private final Presence presence;
    private final long id;
    private final Spec spec;
    private final Map<String, Participant> participants = new LinkedHashMap<>();
    private final List<Participant> latecomers = new ArrayList<>();
    private final Repeater repeater;
    private final Timeline timeline;
    private Phase phase = Phase.SEALED;
    private ResumeCause cause = ResumeCause.RESUME_UNKNOWN;
    private boolean hurried;
    private int notQuiet;
    private int notSealed;
    private int unaccounted;
    private @Nullable String obstacle;
    private @Nullable String lapse;

    /** A stop that was not {@link #close closed} here is inherited: it counts as sealed and has no timings. */
    public Stop(Term term, Presence presence, Stage stage, Spec spec) {
        this.commands = new Commands(term, stage.getId(), spec);
        this.term = term;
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
        // One whose join was on its way to the log with the beginning has not been through the prologue.
        participants.values().forEach(this::noteGates);
    }

    public void resume(ResumeCause why) {
        if (phase == Phase.RESUMING) {
            return;
        }
        hurried = draining() || why == ResumeCause.RESUME_ABORTED;
        phase = Phase.RESUMING;
        cause = why;
        timeline.resumed();
        unaccounted =
                (int) participants.values().stream().filter(Participant::active).count();
        // One that left sealed gets it too: its gates stay shut, but its hooks are owed their onResume.
        broadcast(Commands.resume(term, id, cause), p -> !p.member.getContested());
    }

    /** Takes in the members that have joined or gone since the stage began. */
    public void update(Stage stage) {
        for (Member member : stage.getMembersList()) {
            Participant participant = participants.computeIfAbsent(member.getInstanceId(), absent -> admit(member));
            participant.member = member;
            participant.leftSealed |= member.getLeftSealed();
            if (member.getGone() && !participant.leftSealed && participant.account == null) {
                obstruct(participant.name() + " left the fleet");
            } else if (member.getContested()) {
                obstruct(participant.name() + ": " + participant.trouble(Participant.FINAL));
            }
        }
        unaccounted =
                (int) participants.values().stream().filter(Participant::active).count();
    }

    private Participant admit(Member member) {
        Participant participant = new Participant(member);
        if (member.getLate()) {
            latecomers.add(participant);
        }
        return participant;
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
            noteGates(participant);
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
            case STRAGGLERS -> {
                participant.stragglers = frame.getStragglers().getStragglersList().stream()
                        .limit(16)
                        .toList();
                participant.stragglersTotal = frame.getStragglers().getTotal();
            }
            case GOODBYE -> noteGoodbye(participant, contact);
            case HEARTBEAT -> {
                noteGates(participant);
                sealIfReady();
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
                fail(participant, standing.getFailure());
            }
            default -> {}
        }
    }

    private void fail(Participant participant, String why) {
        participant.failure = why;
        obstruct(participant.name() + ": " + participant.trouble(Participant.FINAL));
    }

    private void noteGates(Participant participant) {
        if (participant.account == null && !participant.leftSealed && !participant.member.getContested()) {
            GateGap gap = GateGap.of(spec, presence.heartbeatOf(participant.id()));
            if (participant.gap == null || participant.gap.starting()) {
                participant.gapSinceNanos = term.nanos();
            }
            participant.gap = gap;
            if (gap != null
                    && !gap.starting()
                    && (participant.original() || term.millisSince(participant.gapSinceNanos) >= GATE_GRACE_MILLIS)) {
                fail(participant, gap.reason());
            }
        }
    }

    private void progress(Participant participant, boolean sealed) {
        if (participant.original()) {
            notQuiet -= participant.quiet ? 0 : 1;
            notSealed -= sealed && !participant.sealed ? 1 : 0;
        }
        participant.quiet = true;
        participant.sealed |= sealed;
        sealIfReady();
    }

    private void sealIfReady() {
        // Answers that sat unread while this node stood still may describe holds that have since expired.
        checkDrainTimeout();
        if (!draining() || obstacle != null) {
            return;
        }
        if (notSealed == 0 && latecomers.stream().allMatch(Stop::standsStill)) {
            phase = Phase.SEALED;
            timeline.sealed();
        } else if (notQuiet == 0 && phase == Phase.CLOSING) {
            phase = Phase.SEALING;
            broadcast(commands.seal(), p -> p.original() && !p.sealed);
        }
    }

    private static boolean standsStill(Participant participant) {
        return (participant.sealed || participant.leftSealed) && participant.gap == null;
    }

    private void account(Participant participant, Account account) {
        if (participant.account != null) {
            return;
        }
        unaccounted -= participant.active() ? 1 : 0;
        participant.account = account;
        participant.gap = account.getUnbroken() ? GateGap.of(spec, account) : participant.gap;
        if (phase == Phase.RESUMING) {
            timeline.accounted();
        } else if (!participant.leftSealed) {
            String trouble = participant.name() + ": " + participant.trouble(Participant.FINAL);
            obstruct(trouble);
            if (participant.original() && lapse == null) {
                lapse = trouble;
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
        latecomers.stream().filter(p -> p.gap != null && p.failure == null).forEach(this::noteGates);
        checkDrainTimeout();
        if (repeater.due()) {
            participants.values().forEach(this::prompt);
        }
    }

    private void checkDrainTimeout() {
        if (draining() && obstacle == null && timeline.millisSinceClose() >= spec.getDrainTimeoutMillis()) {
            List<String> late = participants.values().stream()
                    .filter(p -> !((p.original() && phase == Phase.CLOSING) ? p.quiet : standsStill(p)))
                    .map(p -> p.name()
                            + (!presence.isConnected(p.id())
                                    ? " (lost)"
                                    : p.gap != null ? " (" + p.gap.reason() + ")" : ""))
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
            presence.send(participant.id(), Commands.resume(term, id, cause));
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

    /**
     * Why the hold is over, once nobody is left to keep still. An original's lapse shows that every promise has run out,
     * but the caller may still be at work, so the others stay held for as long as it renews them.
     */
    public @Nullable String lapse() {
        return lapse != null && participants.values().stream().noneMatch(this::mayStillAnswer) ? lapse : null;
    }

    private boolean mayStillAnswer(Participant participant) {
        return participant.active() && !presence.isLost(participant.id());
    }

    public ResumeCause cause() {
        return cause;
    }

    /** Whether everyone has given an account, or has had long enough. */
    public boolean settled() {
        if (phase != Phase.RESUMING) {
            return false;
        }
        long waited = timeline.millisSinceResume();
        if (unaccounted == 0 || waited >= (hurried ? ABORT_WAIT_MILLIS : ACCOUNT_WAIT_MILLIS)) {
            return true;
        }
        return waited >= LOST_ACCOUNT_WAIT_MILLIS
                && participants.values().stream().noneMatch(this::mayStillAnswer);
    }

    public Accounts accounts() {
        return accounts(Participant.FINAL);
    }

    Accounts accounts(long round) {
        return new Accounts(participants.values(), round);
    }

    List<Participant> latecomers() {
        return latecomers;
    }

    /** Adds the stop's timings, and how much work waited and was refused. */
    public Conclusion.Builder measure(Conclusion.Builder conclusion) {
        return timeline.time(conclusion)
                .setWaited(accounts().waited())
                .setRefused(accounts().refused());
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
