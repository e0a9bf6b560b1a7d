package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.safepoint.Stop;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drives one stage to its ENDED record. Inputs only update what is known; {@link #advance} then takes
 * whatever step that allows, so the order in which things are heard does not matter.
 */
abstract class StageRun {
    final Term term;
    final Presence presence;
    final long id;
    private boolean ended;

    StageRun(Term term, Presence presence, Stage stage) {
        this.term = term;
        this.presence = presence;
        this.id = stage.getId();
    }

    final void advance() {
        if (!ended) {
            step();
        }
    }

    abstract void step();

    /** Checks timeouts and repeats unanswered commands. */
    abstract void tick();

    /** Repeats whatever an agent that has just connected may have missed. */
    abstract void greet(Contact contact);

    abstract List<OperationView.AgentState> states(long operationId);

    @Nullable
    Stop stop() {
        return null;
    }

    @Nullable
    Bodies bodies(long operationId) {
        return null;
    }

    final boolean hasEnded() {
        return ended;
    }

    final Stage stage() {
        return term.ledger().stages().get(id);
    }

    /** The operation that the stage began for, as the ledger has it now. */
    final Operation operation() {
        return term.ledger().operations().get(stage().getOperationIds(0));
    }

    final void end(Ended.Builder record) {
        ended = true;
        term.propose(LogRecord.newBuilder().setEnded(record.setStageId(id)));
    }
}
