package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.PauseList;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.StragglerView;
import io.fleetpoint.coordinator.core.Event;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.core.ledger.Views;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.queue.Callers;
import io.fleetpoint.coordinator.core.safepoint.Commands;
import io.fleetpoint.coordinator.core.safepoint.Stop;
import io.fleetpoint.coordinator.log.Claimed;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.FromAgent;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state machine of every open stage, and the routing of agents' frames to them. */
public final class Runs {

    private final Term term;
    private final Presence presence;
    private final Callers callers;
    private final NavigableMap<Long, StageRun> runs = new TreeMap<>();
    /** Those that close gates, which alone care about heartbeats and changes to the roster. */
    private final NavigableMap<Long, StageRun> stopping = new TreeMap<>();

    public Runs(Term term, Presence presence, Callers callers) {
        this.term = term;
        this.presence = presence;
        this.callers = callers;
    }

    /** Takes over the stages that earlier leaders left open. */
    public void inherit() {
        term.ledger().stages().all().forEach(stage -> start(stage, true));
    }

    public void began(Stage stage) {
        start(stage, false);
    }

    private void start(Stage stage, boolean inherited) {
        Spec spec = term.ledger().stages().specOf(stage);
        StageRun run = switch (spec.getMode()) {
            case SAFEPOINT ->
                Specs.isPause(spec)
                        ? new PauseRun(term, presence, callers, stage, inherited)
                        : new SafepointRun(term, presence, stage, inherited);
            case ROLLING -> new BatchRun(term, presence, stage, inherited);
            default -> new ParallelRun(term, presence, stage, inherited, pauseOf(stage));
        };
        runs.put(stage.getId(), run);
        if (spec.getGatesCount() > 0) {
            stopping.put(stage.getId(), run);
        }
        run.advance();
    }

    /** The pause that the stage's operation runs within, if there is one and it has not ended. */
    private @Nullable PauseRun pauseOf(Stage stage) {
        Operation operation = term.ledger().operations().get(stage.getOperationIds(0));
        return runs.get(operation.getSafepointId()) instanceof PauseRun pause ? pause : null;
    }

    /** Drops the stage's state machine, and returns who was in its way. */
    public List<StragglerView> ended(long stageId) {
        stopping.remove(stageId);
        StageRun run = runs.remove(stageId);
        Stop stop = run == null ? null : run.stop();
        return stop == null ? List.of() : stop.accounts().stragglers();
    }

    /** The stage, its operation or its callers have changed. */
    public void advance(long stageId) {
        StageRun run = runs.get(stageId);
        if (run != null) {
            run.advance();
        }
    }

    public void claimed(Claimed claimed) {
        if (runs.get(claimed.getStageId()) instanceof ParallelRun run) {
            run.claimApplied(claimed.getInstanceId());
            run.advance();
        }
    }

    public void advanceStops() {
        stopping.values().forEach(StageRun::advance);
    }

    /** Makes a receipt for the time up to now, for a release by name of a pause that goes on. */
    public void vouchFor(Operation holder, Consumer<Receipt> listener) {
        if (runs.get(holder.getStageId()) instanceof PauseRun run) {
            run.vouch(answer -> listener.accept(Receipt.of(
                    Long.toString(holder.getId()),
                    Phrases.word(answer.verdict()),
                    Views.orNull(answer.trouble()),
                    null,
                    answer.report())));
        }
    }

    public void rosterChanged() {
        for (StageRun run : stopping.values()) {
            Stop stop = run.stop();
            if (stop != null) {
                stop.update(run.stage());
                run.advance();
            }
        }
    }

    public void tick() {
        for (StageRun run : runs.values()) {
            if (!run.hasEnded()) {
                run.tick();
                run.advance();
            }
        }
    }

    public @Nullable Close closeFor(String instanceId) {
        for (StageRun run : stopping.descendingMap().values()) {
            Stop stop = run.stop();
            Close close = stop == null || run.hasEnded() ? null : stop.closeFor(instanceId);
            if (close != null) {
                return close;
            }
        }
        return null;
    }

    public void greet(Contact contact) {
        for (StageRun run : runs.values()) {
            run.greet(contact);
            run.advance();
        }
        resumeIfOver(contact);
    }

    public void heard(Contact contact, FromAgent frame) {
        switch (frame.getBodyCase()) {
            case STANDING -> tell(stopping.get(frame.getStanding().getSafepointId()), contact, frame);
            case ACCOUNT -> tell(stopping.get(frame.getAccount().getSafepointId()), contact, frame);
            case STRAGGLERS -> tell(stopping.get(frame.getStragglers().getSafepointId()), contact, frame);
            case GOODBYE -> tell(stopping.get(contact.sealedUnder()), contact, frame);
            case DONE ->
                withBodies(
                        frame.getDone().getTicket().getOperationId(),
                        bodies -> bodies.done(contact.instanceId(), frame.getDone()));
            case HEARTBEAT -> {
                stopping.values().forEach(run -> tell(run, contact, frame));
                resumeIfOver(contact);
            }
            default -> {}
        }
    }

    private static void tell(@Nullable StageRun run, Contact contact, FromAgent frame) {
        Stop stop = run == null ? null : run.stop();
        if (run != null && stop != null) {
            stop.heard(contact, frame);
            run.advance();
        }
    }

    /** Frees an agent that missed the RESUME of a safepoint which the log has since ended. */
    private void resumeIfOver(Contact contact) {
        long id = contact.safepointId();
        if (id > 0 && id <= term.ledger().position() && !runs.containsKey(id)) {
            presence.send(
                    contact.instanceId(),
                    Commands.resume(term, id, term.ledger().stages().resumeCause(id)));
        }
    }

    public boolean wantsPayload(long operationId, String instanceId) {
        StageRun run = runOf(operationId);
        Bodies bodies = run == null ? null : run.bodies(operationId);
        return bodies != null && bodies.wantsPayload(instanceId);
    }

    public void uploaded(long operationId, String instanceId) {
        withBodies(operationId, bodies -> bodies.uploaded(instanceId));
    }

    public void uploading(Event.Uploading progress) {
        withBodies(progress.operationId(), bodies -> bodies.uploading(progress));
    }

    private void withBodies(long operationId, Consumer<Bodies> action) {
        StageRun run = runOf(operationId);
        Bodies bodies = run == null ? null : run.bodies(operationId);
        if (run != null && bodies != null) {
            action.accept(bodies);
            run.advance();
        }
    }

    private @Nullable StageRun runOf(long operationId) {
        Operation operation = term.ledger().operations().find(operationId);
        return operation == null ? null : runs.get(operation.getStageId());
    }

    /** The pauses that have begun and not ended. */
    public Stream<PauseList.Open> pauses() {
        return stopping.values().stream().filter(PauseRun.class::isInstance).flatMap(run -> ((PauseRun) run).show());
    }

    /** The operation as a caller sees it: while it is open, with where each of its agents stands. */
    public Reply.Found show(Operation operation) {
        if (operation.hasConclusion()) {
            return Views.found(operation);
        }
        List<OperationView.AgentState> states = new ArrayList<>();
        operation
                .getOutcomesList()
                .forEach(outcome -> states.add(new OperationView.AgentState(outcome.getName(), outcome.getState())));
        StageRun run = runs.get(operation.getStageId());
        if (run != null) {
            states.addAll(run.states(operation.getId()));
        }
        operation
                .getRemainingList()
                .forEach(member -> states.add(new OperationView.AgentState(member.getName(), "pending")));
        return new Reply.Found(Views.of(operation).withAgents(states), null);
    }
}
