package io.fleetpoint.agent.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Action;
import io.fleetpoint.agent.internal.body.Bodies;
import io.fleetpoint.agent.internal.capacity.JvmCapacity;
import io.fleetpoint.agent.internal.gate.Barrier;
import io.fleetpoint.agent.internal.gate.Gates;
import io.fleetpoint.agent.internal.gate.WaitingRoom;
import io.fleetpoint.agent.internal.link.WebSocket;
import io.fleetpoint.agent.internal.protocol.AgentProtocol;
import io.fleetpoint.agent.internal.protocol.HookCall;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Ports;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.agent.internal.protocol.Upload;
import io.fleetpoint.agent.internal.scratch.Scratch;
import io.fleetpoint.agent.internal.settings.Settings;
import io.fleetpoint.proto.link.JvmTotals;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * A running agent. Three threads stay: the {@link Reader}; a sender, which writes what other threads have queued;
 * and a watchdog, which keeps the deadline and therefore never writes. Application threads only raise flags.
 */
public final class AgentRuntime {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long EXIT_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LAST_WORD_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long CLOSE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Thread sender = Threads.daemon("sender", this::sendLoop);
    private final Thread watchdog = Threads.daemon("watchdog", this::watchLoop);
    private final Thread exitHook = Threads.daemon("exit", this::exit);
    private final AtomicBoolean drainChanged = new AtomicBoolean();
    private final AtomicBoolean declarationsChanged = new AtomicBoolean();
    private final AtomicBoolean framesQueued = new AtomicBoolean();
    private final Completions completions = new Completions();
    private final JvmCounters counters = new JvmCounters();
    private final HookThreads hooks = new HookThreads();
    private final ExecutorService bodyThreads = Threads.onDemand("operation");
    private final Bodies bodies;
    private final UploadThreads uploads;
    private final WaitingRoom waitingRoom = new WaitingRoom(JvmCapacity.OF_THIS_JVM);
    private final Gates barrier;
    private final Turns turns;
    private final Reader reader;

    private AgentRuntime(Settings settings) {
        barrier = new Gates(new Flags(), completions, true, waitingRoom);
        bodies = new Bodies(
                settings.profile().labels(), settings.allowed(), new Scratch(settings.scratchDir()), barrier);
        uploads = new UploadThreads(settings);

        turns = new Turns(new AgentProtocol(settings.profile(), barrier, new RealPorts(), System.nanoTime()));
        reader = new Reader(settings, turns, () -> Locks.OF_THIS_PROCESS.survey(this));
    }

    /** Returns at once. */
    public static AgentRuntime start(Settings settings) {
        AgentRuntime agent = new AgentRuntime(settings);
        agent.watchdog.start();
        agent.sender.start();
        try {
            Runtime.getRuntime().addShutdownHook(agent.exitHook);
        } catch (IllegalStateException alreadyExiting) {
            agent.exit();
        }
        agent.reader.start();
        return agent;
    }

    public Barrier barrier() {
        return barrier;
    }

    public WaitingRoom waitingRoom() {
        return waitingRoom;
    }

    public void addAction(String name, Action action) {
        bodies.actions().register(name, action);
        raise(declarationsChanged);
    }

    public boolean isReady() {
        return turns.ask(AgentProtocol::isReady);
    }

    /** Waits a while for work to leave and, if a leader can be reached, for it to hear the goodbye. */
    public void close() {
        turns.take(AgentProtocol::close);
        await(
                (protocol, nowNanos) -> protocol.isFinished() || (protocol.hasDrained() && !protocol.isConnected()),
                System.nanoTime(),
                CLOSE_WAIT_NANOS);
        LockSupport.unpark(watchdog);
    }

    /** The shutdown hook. */
    void exit() {
        reader.stopBlocking();
        turns.take(AgentProtocol::exiting);
        if (!LastShutdownHook.add(new LastWord())) {
            await(
                    (protocol, nowNanos) -> protocol.goodbyeWasHeard() || !protocol.isConnected(),
                    System.nanoTime(),
                    EXIT_WAIT_NANOS);
            uploads.cut();
        }
    }

    private void await(Turns.Question done, long startedNanos, long limitNanos) {
        while (!turns.ask(done)
                && System.nanoTime() - startedNanos < limitNanos
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private void watchLoop() {
        while (!turns.isFinished()) {
            long sleepNanos = TICK_NANOS;
            try {
                sleepNanos = Math.min(TICK_NANOS, turns.tick());
                completions.staff();
                uploads.cutIfStalled();
                reader.cutIfStalled();
            } catch (Throwable e) {
                // Most likely the heap is full. The next tick takes up whatever this one left undone.
            }
            Threads.park(sleepNanos);
        }
        release();
    }

    private void sendLoop() {
        counters.open();
        while (!turns.isFinished()) {
            try {
                if (declarationsChanged.getAndSet(false)) {
                    turns.take((protocol, nowNanos) ->
                            protocol.offer(bodies.actions().names(), nowNanos));
                }
                if (drainChanged.getAndSet(false)) {
                    turns.take(AgentProtocol::drainChanged);
                }
                flush();
            } catch (Throwable e) {
                // Ticks notice a drain too, and heartbeats carry the declarations.
            }
            // Waiting for a lock may have used up the permit that announced more work.
            if (!hasWorkToSend() && !turns.isFinished()) {
                Threads.park(Long.MAX_VALUE);
            }
        }
    }

    private boolean hasWorkToSend() {
        return declarationsChanged.get() || drainChanged.get() || framesQueued.get();
    }

    private void flush() {
        framesQueued.set(false);
        WebSocket socket = reader.socket();
        if (socket != null) {
            socket.flush();
        }
    }

    private void release() {
        reader.stop();
        LockSupport.unpark(sender);
        counters.close();
        hooks.shutdown();
        bodyThreads.shutdownNow();
        uploads.shutdown();
        completions.shutdown();
        releaseLocks();
        try {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        } catch (IllegalStateException alreadyExiting) {
            // The hook has started, and finds nothing left to do.
        }
    }

    private void releaseLocks() {
        Locks.OF_THIS_PROCESS.release(this, !turns.ask((protocol, nowNanos) -> protocol.wasDismissed()));
    }

    private void raise(AtomicBoolean flag) {
        flag.set(true);
        LockSupport.unpark(sender);
    }

    /** Made on first use, which is not on the host's own thread. */
    private static final class Locks {
        static final LockFiles OF_THIS_PROCESS = LockFiles.ofThisProcess();
    }

    private final class LastWord implements LastShutdownHook.Speaker {
        @Override
        public void speak() {
            turns.take(AgentProtocol::halting);
        }

        @Override
        public void awaitAnswer(long sinceNanos) {
            await(
                    (protocol, nowNanos) -> {
                        protocol.drainChanged(nowNanos);
                        return protocol.lastWordWasHeard() || !protocol.isConnected();
                    },
                    sinceNanos,
                    LAST_WORD_WAIT_NANOS);
            // A thread that is blocked in a native call would delay the halt.
            uploads.cut();
            reader.stopDialling();
            if (turns.ask((protocol, nowNanos) -> protocol.wasDismissed())) {
                releaseLocks();
            }
        }
    }

    private final class Flags implements Barrier.Listener {
        @Override
        public void drainChanged() {
            raise(drainChanged);
        }

        @Override
        public void declarationsChanged() {
            raise(declarationsChanged);
        }
    }

    private final class RealPorts implements Ports {
        @Override
        public void send(byte[] frame) {
            requireNonNull(reader.socket()).queue(frame);
            if (!reader.isCurrentThread()) {
                raise(framesQueued);
            }
        }

        @Override
        public void disconnect(String reason) {
            reader.drop(reason);
        }

        @Override
        public void startHook(HookCall call) {
            hooks.start(
                    call, thrown -> turns.take((protocol, nowNanos) -> protocol.hookReturned(call, thrown, nowNanos)));
        }

        @Override
        public void abandonHook(HookCall call) {
            hooks.abandon(call);
        }

        @Override
        public Whereabouts locateHook(HookCall call) {
            return hooks.locate(call);
        }

        @Override
        public void discardLocks(List<String> secrets) {
            bodyThreads.execute(() -> Locks.OF_THIS_PROCESS.discard(secrets));
        }

        @Override
        public Optional<JvmTotals> jvmTotals() {
            return counters.read();
        }

        @Override
        public void startBody(Job job) {
            bodyThreads.execute(() -> {
                Result result = Result.failed("the agent ran out of memory");
                if (turns.ask((protocol, nowNanos) -> protocol.bodyMayStart(job, nowNanos))) {
                    try {
                        result = bodies.run(job);
                    } finally {
                        bodyReturned(job, result);
                    }
                    result.afterwards().ifPresent(Runnable::run);
                }
            });
        }

        @Override
        public void startUpload(Upload upload) {
            uploads.start(
                    requireNonNull(reader.socket()).endpoint(),
                    upload,
                    ending -> turns.take((protocol, nowNanos) -> protocol.uploadEnded(upload, ending, nowNanos)));
        }

        private void bodyReturned(Job job, Result result) {
            turns.take((protocol, nowNanos) -> protocol.bodyReturned(job, result, nowNanos));
        }
    }
}
