package io.fleetpoint.coordinator.core.leader;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.log.LogRecord;
import java.util.function.Consumer;

/** Tells the log, and the caller if there is one, of an exception in the core. */
public final class BugReports {
    private static final Reply FAILED = new Reply.Refused(Problem.of(500, "the server failed; its log has the cause"));

    private BugReports() {}

    /** A request that only reads has damaged nothing, so it fails alone. For any other, this throws the bug again. */
    static void contain(RuntimeException bug, Event.Asked asked, Consumer<Effect> effects) {
        if (!asked.request().onlyReads()) {
            throw bug;
        }
        report(bug, asked, effects);
    }

    public static void report(RuntimeException bug, Event event, Consumer<Effect> effects) {
        effects.accept(new Effect.Bug(
                "handling an event of the kind " + event.getClass().getSimpleName(), bug));
        if (event instanceof Event.Asked asked) {
            effects.accept(new Effect.Answer(asked.caller(), FAILED));
        }
    }

    /** {@code own} says that this node proposed the record in its present term. */
    public static void report(RuntimeException bug, LogRecord record, boolean own, Consumer<Effect> effects) {
        effects.accept(new Effect.Bug("handling a record of the kind " + record.getBodyCase(), bug));
        if (own && record.hasSubmitted()) {
            effects.accept(new Effect.Answer(record.getSubmitted().getCaller(), FAILED));
        }
    }
}
