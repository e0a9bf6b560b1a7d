package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.StragglerView;
import io.fleetpoint.coordinator.core.catalogue.Schedule;
import io.fleetpoint.coordinator.core.ledger.Applied;
import io.fleetpoint.coordinator.core.presence.Census;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Departures;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.presence.Reception;
import io.fleetpoint.coordinator.core.presence.Sighting;
import io.fleetpoint.coordinator.core.queue.Callers;
import io.fleetpoint.coordinator.core.queue.DryRun;
import io.fleetpoint.coordinator.core.queue.Scheduler;
import io.fleetpoint.coordinator.core.queue.Timetable;
import io.fleetpoint.coordinator.core.stage.Runs;
import io.fleetpoint.coordinator.log.Amendment;
import io.fleetpoint.coordinator.log.Began;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Close;
import io.fleetpoint.proto.link.FromAgent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that exists only while this node leads. It routes events between the parts, and is thrown away whole. */
final class Leadership implements Reception.Listener {
    private final Term term;
    private final Presence presence;
    private final Census census;
    private final Departures departures;
    private final Reception reception;
    private final Callers callers;
    private final Scheduler scheduler;
    private final Timetable timetable;
    private final Runs runs;
    private final Desk desk;

    Leadership(Term term, List<Schedule> schedules, long redialWaitMillis) {
        this.term = term;
        timetable = new Timetable(term, schedules);
        presence = new Presence(term, redialWaitMillis);
        census = new Census(term, presence);
        departures = new Departures(term, presence);
        callers = new Callers(term);
        scheduler = new Scheduler(term, presence, callers);
        runs = new Runs(term, presence, callers);
        desk = new Desk(term, callers, runs, census, departures, new DryRun(term, presence));
        reception = new Reception(term, presence, departures, census, this);
        runs.inherit();
    }

    void advanceTo(Moment now) {
        term.advanceTo(now);
    }

    void on(Event event) {
        if (event instanceof Event.Frame frame) {
            reception.receive(frame.connection(), frame.bytes());
        } else if (event instanceof Event.Asked asked) {
            desk.serve(asked);
        } else if (event instanceof Event.CallerLeft left) {
            desk.left(left.caller());
        } else if (event instanceof Event.Disconnected gone) {
            reception.disconnected(gone.connection(), gone.byAgent());
        } else if (event instanceof Event.Uploaded uploaded) {
            runs.uploaded(uploaded.operationId(), uploaded.instanceId());
        } else if (event instanceof Event.Uploading uploading) {
            runs.uploading(uploading);
        } else if (event instanceof Event.Tick) {
            departures.tick();
            timetable.tick();
            runs.tick();
            callers.tick(runs::show);
        }
        scheduler.run();
    }

    /** Reacts to one of this leader's own records, just applied. */
    void applied(LogRecord record, Applied applied) {
        scheduler.wake();
        switch (record.getBodyCase()) {
            case JOINED -> {
                runs.rosterChanged();
                reception.joined(record.getJoined());
            }
            case REMOVED -> {
                String instanceId = record.getRemoved().getInstanceId();
                departures.removed(instanceId);
                runs.rosterChanged();
            }
            case SUBMITTED -> desk.submitted(record.getSubmitted(), applied);
            case CONFIRMED -> confirmed(record.getAmendmentsList());
            case BEGAN -> began(record.getBegan(), applied.position());
            case HELD -> runs.advance(record.getHeld().getStageId());
            case ENDING -> {
                if (record.getEnding().hasRelease()) {
                    desk.released(record.getEnding().getRelease(), applied);
                }
                runs.advanceStops();
            }
            case CLAIMED -> runs.claimed(record.getClaimed());
            case CANCELLED -> {
                Operation operation =
                        term.ledger().operations().find(record.getCancelled().getOperationId());
                runs.advance(operation == null ? 0 : operation.getStageId());
            }
            case DROPPED -> {
                scheduler.settle(record.getDropped().getConclusion().getOperationId());
                concluded(record.getDropped().getConclusion(), List.of());
            }
            case ENDED -> {
                List<StragglerView> stragglers = runs.ended(record.getEnded().getStageId());
                record.getEnded().getConclusionsList().forEach(conclusion -> concluded(conclusion, stragglers));
            }
            default -> {}
        }
    }

    private void confirmed(List<Amendment> amendments) {
        if (amendments.isEmpty()) {
            term.leadership().recordApplied();
            desk.confirmed();
            runs.advanceStops();
        }
    }

    private void began(Began began, long stageId) {
        scheduler.applied(began, stageId);
        runs.advance(began.getJoinsStageId());
        Stage stage = term.ledger().stages().find(stageId);
        if (stage != null) {
            runs.began(stage);
        }
    }

    private void concluded(Conclusion conclusion, List<StragglerView> stragglers) {
        Operation operation = term.ledger().operations().find(conclusion.getOperationId());
        if (operation != null && operation.hasConclusion()) {
            callers.ended(operation, stragglers);
        }
    }

    /** Holds are left as they are: their agents keep them, and the next leader takes them over. */
    void resign() {
        desk.refuseAll(
                Problem.of(503, "the leader changed; repeat the request, with the same Idempotency-Key if it had one"));
        presence.hangUpAll("this node is no longer the leader");
    }

    Gauges gauges() {
        return census.gauges();
    }

    List<Sighting> sightings() {
        return census.sightings();
    }

    boolean wantsPayload(long operationId, String instanceId) {
        return runs.wantsPayload(operationId, instanceId);
    }

    @Override
    public @Nullable Close closeFor(String instanceId) {
        return runs.closeFor(instanceId);
    }

    @Override
    public void welcomed(Contact contact) {
        runs.greet(contact);
    }

    @Override
    public void heard(Contact contact, FromAgent frame) {
        if (frame.hasPrepared()) {
            scheduler.prepared(contact.instanceId(), frame.getPrepared());
        } else {
            runs.heard(contact, frame);
        }
    }
}
