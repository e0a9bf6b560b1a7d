package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.Event;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Repeater;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.catalogue.Catalogue;
import io.fleetpoint.coordinator.core.catalogue.OperationType;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.Run;
import io.fleetpoint.proto.link.Ticket;
import io.fleetpoint.proto.link.ToAgent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs one operation's body on agents, one run at a time on each, and collects the outcomes.
 *
 * <p>A RUN is repeated freely, also by a later leader: the agent's ticket keeps the body to once.
 */
final class Bodies {
    /** How long a worker that may be running a body gets to come back. A diagnostic does not wait. */
    private static final long LOST_WAIT_MILLIS = 5000;

    private static final long INQUIRY_MILLIS = 2000;

    private final Term term;
    private final Presence presence;
    private final Operation operation;
    private final long safepointId;
    private final Repeater repeater;
    private final Map<String, Task> pending = new LinkedHashMap<>();
    private final List<AgentOutcome> outcomes = new ArrayList<>();
    private int running;
    private boolean inquiring;

    /** With a safepoint id, a body starts only on an agent that is sealed under it. */
    Bodies(Term term, Presence presence, Operation operation, long safepointId) {
        this.term = term;
        this.presence = presence;
        this.operation = operation;
        this.safepointId = safepointId;
        this.repeater = new Repeater(term);
    }

    /** An inherited run may have been sent by an earlier leader. */
    void start(Member member, long grant, int part, boolean inherited) {
        Ticket ticket = Ticket.newBuilder()
                .setOperationId(operation.getId())
                .setGrant(grant)
                .setPart(part)
                .build();
        Task task = new Task(member, ticket, term.nanos(), freshDeadline(), inherited);
        pending.put(member.getInstanceId(), task);
        running++;
        send(task);
    }

    /** From now on only asks what happened: a body that has not started never will. */
    void inquire() {
        inquiring = true;
    }

    /** Gives the bodies that have started a last moment to report. */
    void abandon() {
        if (!inquiring) {
            inquiring = true;
            for (Task task : pending.values()) {
                task.deadlineNanos =
                        term.nanos() + Math.min(INQUIRY_MILLIS * 1_000_000, task.deadlineNanos - term.nanos());
                send(task);
            }
        }
    }

    private long freshDeadline() {
        return term.nanos() + operation.getSpec().getTimeoutMillis() * 1_000_000;
    }

    void greet(String instanceId) {
        Task task = pending.get(instanceId);
        if (task != null) {
            send(task);
        }
    }

    void done(String instanceId, Done done) {
        Task task = pending.get(instanceId);
        if (task != null && task.ticket.equals(done.getTicket())) {
            running -= task.done == null ? 1 : 0;
            task.done = done;
            finishIfWhole(task);
        }
    }

    boolean wantsPayload(String instanceId) {
        Task task = pending.get(instanceId);
        return task != null && !task.uploaded;
    }

    void uploaded(String instanceId) {
        Task task = pending.get(instanceId);
        if (task != null) {
            task.uploaded = true;
            finishIfWhole(task);
        }
    }

    void uploading(Event.Uploading progress) {
        Task task = pending.get(progress.instanceId());
        if (task != null) {
            task.received = progress;
        }
    }

    private void finishIfWhole(Task task) {
        Done done = task.done;
        if (done != null && (task.uploaded || !done.getHasPayload())) {
            finish(task, Outcomes.of(task.member, done).setPayloadNode(task.uploaded ? term.nodeId() : ""));
        } else if (done != null && !done.getPayloadGone().isEmpty()) {
            finish(
                    task,
                    Outcomes.of(
                            task.member,
                            task.ticket.getPart(),
                            Done.Outcome.UNKNOWN,
                            "it ran, but its result is gone: " + done.getPayloadGone()));
        }
    }

    /** While the fleet stands, a body that has ended may wait any time to upload. */
    void tick(boolean fleetStands) {
        boolean repeat = repeater.due();
        long lostWait = operation.getSpec().getLight() ? 0 : LOST_WAIT_MILLIS;
        for (Task task : List.copyOf(pending.values())) {
            if (fleetStands && task.done != null) {
                // Repeating the command with more time keeps the agent from dropping its payload.
                task.deadlineNanos = freshDeadline();
                if (repeat) {
                    send(task);
                }
            } else if (presence.isLostFor(task.member.getInstanceId(), task.maybeSent ? lostWait : 0)) {
                giveUp(task, "it is lost");
            } else if (term.nanos() - task.deadlineNanos >= 0) {
                giveUp(
                        task,
                        operation.getSpec().getTimeoutMillis() > INQUIRY_MILLIS && inquiring
                                ? "it did not report before the operation was ended"
                                : "it did not answer within "
                                        + Phrases.duration(operation.getSpec().getTimeoutMillis()));
            } else if (repeat) {
                send(task);
            }
        }
    }

    private void giveUp(Task task, String why) {
        running -= task.done == null ? 1 : 0;
        boolean unheard = task.maybeSent || operation.getSpec().getLight();
        String message = task.done == null ? why : "it ran, but its result did not arrive: " + why;
        finish(
                task,
                Outcomes.of(
                                task.member,
                                task.ticket.getPart(),
                                unheard ? Done.Outcome.UNKNOWN : Done.Outcome.NOT_RUN,
                                message)
                        .setLastSeenAtMillis(presence.lastSeenAtMillis(task.member.getInstanceId())));
    }

    private void finish(Task task, AgentOutcome.Builder outcome) {
        pending.remove(task.member.getInstanceId());
        outcomes.add(outcome.build());
        if (freezes()) {
            presence.excuse(task.member.getInstanceId(), 0);
        }
    }

    private void send(Task task) {
        Spec spec = operation.getSpec();
        long leftMillis = Math.max(1, -term.millisSince(task.deadlineNanos));
        Run.Builder run = Run.newBuilder()
                .setTicket(task.ticket)
                .setType(spec.getType())
                .putAllParams(spec.getParamsMap())
                .setParts(spec.getParts())
                .setRoomBytes(term.roomBytes())
                .setSafepointId(safepointId)
                .setDiagnostic(spec.getLight())
                .setTimeoutMillis(leftMillis)
                .setRequestedAgoMillis(Math.max(0, term.wallMillis() - operation.getLastRequestedAtMillis()))
                .setInquiry(inquiring)
                .setUploadAfterResume(safepointId != 0 && operation.getWithinId() == 0)
                .setWantsPayload(!task.uploaded);
        if (presence.send(
                        task.member.getInstanceId(),
                        term.frame(ToAgent.newBuilder().setRun(run)))
                && !inquiring) {
            task.maybeSent = true;
            if (freezes()) {
                presence.excuse(task.member.getInstanceId(), leftMillis);
            }
        }
    }

    private boolean freezes() {
        return Catalogue.has(operation.getSpec(), OperationType.Trait.FREEZES);
    }

    /** No body is still running, though payloads may be on their way. */
    boolean ran() {
        return running == 0;
    }

    boolean finished() {
        return pending.isEmpty();
    }

    /** In the order that they came. */
    List<AgentOutcome> outcomes() {
        return outcomes;
    }

    List<AgentOutcome> outcomesByName() {
        return outcomes.stream()
                .sorted(Comparator.comparing(AgentOutcome::getName))
                .toList();
    }

    List<OperationView.AgentState> states() {
        return Stream.concat(
                        outcomes.stream()
                                .map(outcome -> new OperationView.AgentState(outcome.getName(), outcome.getState())),
                        pending.values().stream().map(task -> task.state(term)))
                .sorted(Comparator.comparing(OperationView.AgentState::name))
                .toList();
    }
}
