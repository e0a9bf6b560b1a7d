package io.fleetpoint.agent.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.Fact;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Run;
import io.fleetpoint.proto.link.Ticket;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Runs each ticket's body at most once, and remembers what came of it. */
final class Jobs {
    static final int REMEMBERED = 1024;
    static final int MAX_UNFINISHED = 64;
    private static final int MAX_ORDINARY_AT_ONCE = 16;
    private static final int MAX_MESSAGE_CHARS = 1024;
    private static final int MAX_FACTS = 32;
    private static final int MAX_FACT_CHARS = 256;

    /** Leaves out the grant, so that not even a second grant can run a body twice. */
    private record Key(long operationId, int part) {
        static Key of(Ticket ticket) {
            return new Key(ticket.getOperationId(), ticket.getPart());
        }
    }

    private final Ports ports;
    private final Session session;
    private final Holds holds;
    private final Uploads uploads;
    private final Map<Key, Job> known = new LinkedHashMap<>();
    private final Set<Job> queued = new LinkedHashSet<>();
    private final Set<Job> onThreads = new HashSet<>();
    private long forgottenGrant = Long.MIN_VALUE;

    Jobs(Ports ports, Session session, Holds holds, Uploads uploads) {
        this.ports = ports;
        this.session = session;
        this.holds = holds;
        this.uploads = uploads;
    }

    void run(Run run, long nowNanos) {
        Job job = known.get(Key.of(run.getTicket()));
        if (job != null) {
            repeat(job, run, nowNanos);
        } else if (run.getTicket().getGrant() <= forgottenGrant) {
            session.send(FromAgent.newBuilder()
                    .setDone(Done.newBuilder()
                            .setTicket(run.getTicket())
                            .setMessage("the agent no longer remembers whether it ran this")));
        } else {
            admit(new Job(run, nowNanos), run.getInquiry());
        }
    }

    /** Bodies that are running run on, but nobody hears of them. */
    void forgetCluster() {
        known.clear();
        queued.clear();
        forgottenGrant = Long.MIN_VALUE;
    }

    void advance(long nowNanos) {
        if (queued.isEmpty()) {
            return;
        }
        for (Job job : List.copyOf(queued)) {
            if (!refuseIfBarred(job, nowNanos) && hasRoomFor(job)) {
                dispatch(job);
            }
        }
    }

    boolean mayStart(Job job, long nowNanos) {
        if (job.stage != Job.Stage.DISPATCHED || !isCurrent(job) || refuseIfBarred(job, nowNanos)) {
            onThreads.remove(job);
            return false;
        }
        job.stage = Job.Stage.RUNNING;
        return true;
    }

    void returned(Job job, Result result, long nowNanos) {
        onThreads.remove(job);
        Done.Builder done = Done.newBuilder()
                .setOutcome(Done.Outcome.valueOf(result.outcome().name()))
                .setMessage(Text.clip(result.message(), MAX_MESSAGE_CHARS));
        new TreeMap<>(result.facts())
                .entrySet().stream()
                        .limit(MAX_FACTS)
                        .forEach(fact -> done.putFacts(fact.getKey(), fact(fact.getValue())));
        Payload payload = result.payload();
        if (payload != null && !isCurrent(job)) {
            payload.discard();
        } else if (payload != null && payload.heapBytes() > Uploads.MAX_HEAP_BYTES) {
            done.setOutcome(Done.Outcome.FAILED)
                    .setMessage("its result of " + payload.size() + " bytes is more than an agent keeps in memory");
            payload.discard();
        } else if (payload != null) {
            uploads.keep(job, payload, nowNanos);
            done.setHasPayload(true);
        }
        end(job, done);
    }

    private void admit(Job job, boolean inquiry) {
        if (known.size() >= REMEMBERED) {
            forgetOldest();
        }
        known.put(Key.of(job.ticket), job);
        if (inquiry) {
            refuse(job, "it had not started when the leader asked");
        } else if (alike(job, queued) + alike(job, onThreads) >= MAX_UNFINISHED) {
            refuse(job, "the agent already has " + MAX_UNFINISHED + " unfinished operations");
        } else {
            queued.add(job);
        }
    }

    private void repeat(Job job, Run run, long nowNanos) {
        job.repeated(run, nowNanos);
        if (job.stage == Job.Stage.ENDED) {
            answer(job);
            if (run.getWantsPayload()) {
                uploads.sendAgain(job);
            }
        } else if (run.getInquiry() && job.stage != Job.Stage.RUNNING) {
            refuse(job, "it had not started when the leader asked");
        }
    }

    private void forgetOldest() {
        Job oldest = known.values().stream()
                .filter(job -> job.stage == Job.Stage.ENDED)
                .findFirst()
                .orElseThrow();
        forgottenGrant = Math.max(forgottenGrant, oldest.ticket.getGrant());
        known.remove(Key.of(oldest.ticket));
    }

    private boolean hasRoomFor(Job job) {
        return alike(job, onThreads) < (job.diagnostic ? 1 : MAX_ORDINARY_AT_ONCE);
    }

    /** Diagnostics are counted apart: a thread dump is wanted most when other bodies are stuck. */
    private static long alike(Job job, Set<Job> others) {
        return others.stream()
                .filter(other -> other.diagnostic == job.diagnostic)
                .count();
    }

    private void dispatch(Job job) {
        queued.remove(job);
        job.stage = Job.Stage.DISPATCHED;
        onThreads.add(job);
        try {
            ports.startBody(job);
        } catch (RuntimeException | OutOfMemoryError e) {
            onThreads.remove(job);
            refuse(job, "it got no thread: " + e);
        }
    }

    private boolean refuseIfBarred(Job job, long nowNanos) {
        if (job.isOverdue(nowNanos)) {
            refuse(job, "its time ran out before it could start");
        } else if (job.safepointId != 0 && job.safepointId != holds.sealedId()) {
            refuse(job, "the agent is not sealed under safepoint " + job.safepointId);
        }
        return job.stage == Job.Stage.ENDED;
    }

    private void refuse(Job job, String why) {
        queued.remove(job);
        end(job, Done.newBuilder().setOutcome(Done.Outcome.NOT_RUN).setMessage(why));
    }

    private void end(Job job, Done.Builder done) {
        job.end(done.build());
        answer(job);
    }

    private void answer(Job job) {
        if (isCurrent(job)) {
            session.send(FromAgent.newBuilder()
                    .setDone(requireNonNull(job.done).toBuilder()
                            .setTicket(job.ticket)
                            .setPayloadGone(job.payloadGone)));
        }
    }

    private boolean isCurrent(Job job) {
        return job.equals(known.get(Key.of(job.ticket)));
    }

    private static Fact fact(Object value) {
        Fact.Builder fact = Fact.newBuilder();
        if (value instanceof Boolean flag) {
            fact.setFlag(flag);
        } else if (value instanceof Long || value instanceof Integer) {
            fact.setNumber(((Number) value).longValue());
        } else {
            fact.setText(Text.clip(value.toString(), MAX_FACT_CHARS));
        }
        return fact.build();
    }
}
