package io.fleetpoint.coordinator.core.safepoint;

import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.StragglerView;
import io.fleetpoint.coordinator.api.Timings;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Straggler;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the leader has heard from one member of a safepoint. */
final class Participant {
    private static final int MAX_DETAIL_CHARS = 512;

    Member member;
    boolean quiet;
    boolean sealed;
    /** It said goodbye while sealed, so its gates never open again. */
    boolean leftSealed;

    @Nullable
    String failure;

    @Nullable
    Account account;

    List<Straggler> stragglers = List.of();
    /** The latest round that it acknowledged while sealed, and the time that it had left then. */
    long round = -1;

    long leftNanos;

    Participant(Member member) {
        this.member = member;
    }

    String id() {
        return member.getInstanceId();
    }

    String name() {
        return member.getName();
    }

    boolean original() {
        return !member.getLate();
    }

    /** Whether commands can still tell it anything, or get anything from it. */
    boolean active() {
        return account == null && !leftSealed && !member.getContested() && !member.getGone();
    }

    /** Silence is never a yes: only its own word makes a participant intact. */
    Verdict verdict() {
        if (failure != null) {
            return Verdict.BROKEN;
        }
        if (leftSealed || (account != null && account.getUnbroken())) {
            return Verdict.INTACT;
        }
        return account == null || account.getEnding() == Account.Ending.UNKNOWN ? Verdict.UNCONFIRMED : Verdict.BROKEN;
    }

    /** Why it is not intact. */
    String trouble() {
        if (failure != null) {
            return clip(failure);
        }
        if (account != null) {
            return !account.getDetail().isEmpty()
                    ? clip(account.getDetail())
                    : switch (account.getEnding()) {
                        case EXPIRED -> "its deadline passed";
                        case SUPERSEDED -> "a later safepoint took it over";
                        case RESUMED -> "it was not sealed";
                        default -> "it has no record of this hold";
                    };
        }
        if (member.getContested()) {
            return "it joined while another safepoint held it";
        }
        return member.getGone() ? "it left without confirming its hold" : "it gave no account";
    }

    Receipt.AgentReceipt receipt() {
        Account told = account == null ? Account.getDefaultInstance() : account;
        boolean timed = told.getEnding() != Account.Ending.UNKNOWN;
        String whole = leftSealed ? "it exited while sealed" : null;
        return new Receipt.AgentReceipt(
                name(),
                Phrases.word(verdict()),
                verdict() == Verdict.INTACT ? whole : trouble(),
                member.getLate(),
                clip(told.getGatesList(), Names.MAX_GATES),
                clip(told.getHookFailuresList(), 16),
                clip(told.getWarningsList(), 16),
                timed ? Timings.millis(told.getDrainingNanos()) : null,
                timed ? Timings.millis(told.getHeldNanos()) : null,
                timed ? Timings.millis(told.getResumingNanos()) : null,
                told.getWaited(),
                told.getRefused());
    }

    Stream<StragglerView> stragglerViews() {
        return stragglers.stream()
                .map(s -> new StragglerView(
                        name(), clip(s.getGate()), clip(s.getThread()), s.getAgeMillis(), clip(s.getStackList(), 64)));
    }

    private static String clip(String text) {
        return Text.clip(text, MAX_DETAIL_CHARS);
    }

    private static List<String> clip(List<String> texts, int most) {
        return texts.stream().limit(most).map(Participant::clip).toList();
    }
}
