package io.fleetpoint.coordinator.core.state;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.HeapEstimate;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Status;
import io.fleetpoint.coordinator.log.Submitted;
import io.fleetpoint.proto.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Every open operation and the recent history, with the indexes that the queue's rules need. */
public final class OperationQueue {
    private static final int MAX_WAITING = 10_000;
    private static final int MAX_HISTORY = 10_000;
    private static final long MAX_HISTORY_BYTES = 24 << 20;

    private static final Comparator<Operation> BY_PRIORITY_THEN_ARRIVAL = Comparator.<Operation>comparingInt(
                    op -> -op.getSpec().getPriority())
            .thenComparingLong(Operation::getId);

    private final NavigableMap<Long, Operation> all = new TreeMap<>();
    private final Deque<Long> history = new ArrayDeque<>();
    private final SortedSet<Operation> waiting = new TreeSet<>(BY_PRIORITY_THEN_ARRIVAL);
    private final Map<Likeness, SortedSet<Long>> joinable = new HashMap<>();
    private final Map<String, SortedSet<Long>> named = new HashMap<>();
    private long openBytes;
    private long historyBytes;

    /** What two requests must share to become one. */
    private record Likeness(Spec spec, long withinId) {
        static Likeness of(Spec spec, long withinId) {
            return new Likeness(
                    spec.toBuilder()
                            .clearPriority()
                            .clearReason()
                            .clearRequestedBy()
                            .build(),
                    withinId);
        }
    }

    OperationQueue(Snapshot snapshot) {
        for (Operation operation : snapshot.getOperationsList()) {
            put(operation);
        }
    }

    void saveTo(Snapshot.Builder snapshot) {
        all.values().stream().filter(op -> !op.hasConclusion()).forEach(snapshot::addOperations);
        history.forEach(id -> snapshot.addOperations(get(id)));
    }

    /** An operation that is known to exist: one in an open stage, or one just named by the log. */
    public Operation get(long id) {
        return requireNonNull(all.get(id), "operation");
    }

    public @Nullable Operation find(long id) {
        return all.get(id);
    }

    /** The operation with this id, or the latest pause of this name. */
    public @Nullable Operation find(String ref) {
        if (ref.matches("\\d{1,18}")) {
            return all.get(Long.parseLong(ref));
        }
        SortedSet<Long> ids = named.get(ref);
        return ids == null ? null : all.get(ids.last());
    }

    /** Open operations that are in no stage: queued, or rolling and between batches. */
    public Collection<Operation> waiting() {
        return Collections.unmodifiableCollection(waiting);
    }

    public Collection<Operation> newestBefore(long id) {
        return Collections.unmodifiableCollection(
                all.headMap(id, false).descendingMap().values());
    }

    /** An equal operation that has not started. */
    public @Nullable Operation joinable(Spec spec, long withinId) {
        SortedSet<Long> ids = spec.getMerges() ? joinable.get(Likeness.of(spec, withinId)) : null;
        return ids == null ? null : all.get(ids.first());
    }

    /** Throws a 429 unless the request can become a new operation. */
    void requireRoom(Submitted submitted) {
        if (waiting.size() >= MAX_WAITING) {
            throw new ProblemException(429, "the queue is full, with " + MAX_WAITING + " operations; try again later");
        }
        long limit = submitted.getQueueLimitBytes();
        if (limit > 0 && openBytes + HeapEstimate.of(submitted.getSpec()) > limit) {
            throw new ProblemException(
                    429, "the queue is full, with " + Text.bytes(limit) + " of operations; try again later");
        }
    }

    void put(Operation operation) {
        long id = operation.getId();
        Operation old = all.put(id, operation);
        if (old == null && !operation.getSpec().getName().isEmpty()) {
            named.computeIfAbsent(operation.getSpec().getName(), name -> new TreeSet<>())
                    .add(id);
        }
        if (old != null) {
            weigh(old, -1);
            waiting.remove(old);
            if (isJoinable(old)) {
                unindex(joinable, Likeness.of(old.getSpec(), old.getWithinId()), id);
            }
        }
        weigh(operation, 1);
        if (operation.hasConclusion()) {
            if (old == null || !old.hasConclusion()) {
                history.addLast(id);
            }
        } else if (operation.getStageId() == 0) {
            waiting.add(operation);
        }
        if (isJoinable(operation)) {
            joinable.computeIfAbsent(Likeness.of(operation.getSpec(), operation.getWithinId()), like -> new TreeSet<>())
                    .add(id);
        }
    }

    private void weigh(Operation operation, int sign) {
        if (operation.hasConclusion()) {
            historyBytes += sign * HeapEstimate.of(operation);
        } else {
            openBytes += sign * HeapEstimate.of(operation.getSpec());
        }
    }

    /** Drops those that ended longest ago, but never the latest {@code spared}, until the history is within its limits. */
    List<Long> retire(int spared) {
        List<Long> retired = new ArrayList<>();
        while (history.size() > spared && (history.size() > MAX_HISTORY || historyBytes > MAX_HISTORY_BYTES)) {
            Operation oldest = requireNonNull(all.remove(history.removeFirst()));
            weigh(oldest, -1);
            unindex(named, oldest.getSpec().getName(), oldest.getId());
            retired.add(oldest.getId());
        }
        return retired;
    }

    private static boolean isJoinable(Operation operation) {
        return operation.getSpec().getMerges()
                && operation.getStatus() == Status.QUEUED
                && operation.getStageId() == 0
                && !operation.getCancelRequested();
    }

    private static <K> void unindex(Map<K, SortedSet<Long>> index, K key, long id) {
        SortedSet<Long> ids = index.get(key);
        if (ids != null && ids.remove(id) && ids.isEmpty()) {
            index.remove(key);
        }
    }
}
