package io.fleetpoint.coordinator.server;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.api.Change;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.events.RecentEvents;
import io.fleetpoint.coordinator.http.Backend;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.coordinator.loop.CommitThrottle;
import io.fleetpoint.coordinator.loop.CoreLoop;
import io.fleetpoint.coordinator.raft.Proposer;
import io.fleetpoint.coordinator.raft.ReplicatedLog;
import io.fleetpoint.proto.Text;
import io.vertx.core.Context;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries the log's news to the core, and the core's effects to the adapters. */
final class LogListener implements ReplicatedLog.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(LogListener.class);

    private final CoreLoop loop;
    private final CommitThrottle feed;
    private final FatalErrors fatalErrors;
    private final RecentEvents events = new RecentEvents();
    private @Nullable Adapters adapters;
    private @Nullable Node self;
    private long tickedNanos;

    /** The adapters are made after the log, which needs this listener, and are connected before it starts. */
    record Adapters(Proposer proposer, Backend backend) {}

    LogListener(Context context, FatalErrors fatalErrors) {
        this.fatalErrors = fatalErrors;
        loop = new CoreLoop(context, this::perform, fatalErrors::bug);
        feed = new CommitThrottle(loop);
    }

    CoreLoop loop() {
        return loop;
    }

    RecentEvents events() {
        return events;
    }

    void connect(Adapters connected) {
        adapters = connected;
    }

    /** Call this on the loop, every {@link Event#TICK_MILLIS}. */
    void tick() {
        long nanos = System.nanoTime();
        if (tickedNanos != 0) {
            adapters().backend().metrics().ticked(nanos - tickedNanos - Event.TICK_MILLIS * 1_000_000L);
        }
        tickedNanos = nanos;
        loop.tell(new Event.Tick());
    }

    /** Says who this node is, which is known once it has a port. */
    void introduce(Node node) {
        self = node;
    }

    private Adapters adapters() {
        return requireNonNull(adapters);
    }

    private void perform(Effect effect) {
        Backend backend = adapters().backend();
        if (effect instanceof Effect.Send send) {
            backend.sockets().send(send.connection(), send.bytes());
        } else if (effect instanceof Effect.Propose propose) {
            adapters().proposer().propose(propose.term(), propose.record());
        } else if (effect instanceof Effect.Answer answer) {
            backend.pendingRequests().answer(answer.caller(), answer.reply());
        } else if (effect instanceof Effect.Hangup hangup) {
            backend.sockets().hangUp(hangup.connection(), hangup.reason());
        } else if (effect instanceof Effect.Keep keep) {
            // The operation's end is proposed next. Once that commits, no later leader would ask the agents again.
            adapters()
                    .proposer()
                    .awaitBeforeNext(backend.results().keep(keep.operationId(), keep.term(), keep.report()));
            backend.metrics().count(keep.report());
        } else if (effect instanceof Effect.Retired retired) {
            backend.results().retire(retired.operationId());
        } else if (effect instanceof Effect.Changed changed) {
            events.add(changed.change());
            OperationView operation = changed.change().operation();
            if (operation != null && changed.change().kind().equals(Change.CORRECTED)) {
                LOG.warn(
                        "The success of {} {} is withdrawn; distrust what was done under it: {}",
                        operation.type(),
                        operation.id(),
                        operation.error());
            } else if (operation != null && operation.refused() > 0 && changed.own()) {
                LOG.warn(
                        "{} pieces of work were refused during {} {}; see what the fleet can bear with fleetpoint pause --dry-run",
                        operation.refused(),
                        operation.type(),
                        operation.id());
            }
            if (operation != null) {
                backend.results().setRunning(Long.parseLong(operation.id()), !operation.ended());
            }
            if (changed.own()) {
                backend.metrics().count(changed.change());
            }
        } else if (effect instanceof Effect.Note note) {
            LOG.info("{}", note.line());
        } else if (effect instanceof Effect.PauseChanged pause) {
            LOG.atDebug().log(
                    () -> "Pause " + pause.safepointId() + " is " + pause.state() + ": " + Text.oneLine(pause.cause()));
        } else if (effect instanceof Effect.Bug bug) {
            LOG.error("The coordinator hit an internal error while {}, and goes on", bug.during(), bug.cause());
        } else if (effect instanceof Effect.StepDown stepDown) {
            backend.pendingRequests().refuseAll(Problem.of(503, "the leader stepped down; repeat the request"));
            adapters().proposer().giveUp(stepDown.term(), "an internal error left its state in doubt");
        } else {
            throw new IllegalArgumentException("no adapter performs " + effect);
        }
    }

    @Override
    public void elected(long term) {
        String clusterId = UUID.randomUUID().toString();
        loop.execute(() -> {
            adapters().proposer().lead(term);
            loop.tell(new Event.Elected(term, requireNonNull(self), clusterId));
        });
    }

    @Override
    public void deposed() {
        loop.execute(() -> {
            adapters().proposer().follow();
            loop.tell(new Event.Deposed());
        });
    }

    @Override
    public void committed(List<LogRecord> records) {
        feed.deliver(records, () -> adapters().backend().metrics().applied(records.size()));
    }

    @Override
    public CompletableFuture<Snapshot> snapshot() {
        CompletableFuture<Snapshot> state = new CompletableFuture<>();
        loop.execute(() -> state.complete(loop.core().snapshot()));
        return state;
    }

    @Override
    public void restore(Snapshot snapshot) {
        loop.execute(() -> {
            loop.core().restore(snapshot);
            Set<Long> known =
                    snapshot.getOperationsList().stream().map(Operation::getId).collect(Collectors.toSet());
            adapters().backend().results().retireUpTo(snapshot.getPosition(), known);
            adapters()
                    .backend()
                    .results()
                    .setRunning(snapshot.getOperationsList().stream()
                            .filter(operation -> !operation.hasConclusion())
                            .map(Operation::getId)
                            .collect(Collectors.toSet()));
            events.skipTo(snapshot.getPosition());
        });
    }

    @Override
    public void failed(String what, @Nullable Throwable cause) {
        fatalErrors.fatal(cause == null ? what : what + ": " + FailureText.describe(cause));
    }
}
