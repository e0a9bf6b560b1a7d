package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.safepoint.Stop;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations in safepoint mode that share one stop. */
final class SafepointRun extends StageRun {
    private final StoppedBodies work;

    SafepointRun(Term term, Presence presence, Stage stage, boolean inherited) {
        super(term, presence, stage);
        work = new StoppedBodies(term, presence, stage, inherited);
    }

    @Override
    void step() {
        work.step();
        if (!work.finished()) {
            return;
        }
        Stage stage = stage();
        Ended.Builder ended = Ended.newBuilder().setResumeCause(work.stop().cause());
        for (long operationId : stage.getOperationIdsList()) {
            Bodies bodies = work.bodies(operationId);
            if (bodies != null || operationId == stage.getOperationIds(0)) {
                ended.addConclusions(
                        conclude(stage, operationId, bodies == null ? List.of() : bodies.outcomesByName()));
            }
        }
        end(ended);
        work.log();
    }

    private Conclusion.Builder conclude(Stage stage, long operationId, List<AgentOutcome> outcomes) {
        Operation operation = term.ledger().operations().get(operationId);
        Conclusion.Builder conclusion = work.stop().measure(Outcomes.conclude(operation, outcomes));
        String trouble = work.trouble();
        if (trouble != null) {
            Outcomes.doubt(conclusion, operation, outcomes, trouble);
        }
        term.keep(operationId, work.stop().accounts().report(stage, Outcomes.results(outcomes)));
        return conclusion;
    }

    @Override
    void tick() {
        work.tick();
    }

    @Override
    void greet(Contact contact) {
        work.greet(contact);
    }

    @Override
    Stop stop() {
        return work.stop();
    }

    @Override
    @Nullable
    Bodies bodies(long operationId) {
        return work.bodies(operationId);
    }

    @Override
    List<OperationView.AgentState> states(long operationId) {
        return work.states(operationId);
    }
}
