package io.fleetpoint.agent;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work inside a {@link Gate}. A pause is not held until every pass on its gates is closed or
 * has yielded. A pass stands for one strand of work: give each parallel strand its own with {@link #fork}.
 */
public interface Pass extends AutoCloseable {
    /** The HTTP or message header that lets a call finish while its caller's gate drains. */
    String HEADER = "Fleetpoint-Pass";

    /**
     * A checkpoint: if the gate is paused, the work counts as stopped and waits here until it opens. The
     * wait ignores interrupts, keeps the interrupt flag and is outside the waiting limit.
     *
     * <p>It does not yield if the thread holds another pass on a paused gate or came in with a header, if
     * this pass is another thread's, or if it came from {@link #fork} or {@link #attach}.
     *
     * @throws GateClosedException if the gate was shut for good meanwhile; the work must not go on
     */
    void poll();

    /**
     * Runs code that touches nothing the gate guards, such as a long wait. A pause need not wait for it, and
     * the return waits for the pause instead. It yields, waits and throws as {@link #poll} does.
     */
    void safeRegion(Runnable body);

    /** As {@link #safeRegion(Runnable)}, for a body that returns a value and may throw. */
    <T extends @Nullable Object, E extends Exception> T safeRegion(Region<T, E> body) throws E;

    /**
     * A second pass for work that this one hands to another thread. It never waits, belongs to no thread
     * and must be closed on its own.
     *
     * @throws IllegalStateException if this pass is closed or in a safe region
     */
    Pass fork();

    /** As {@link #fork}, but held by the calling thread, which may then enter paused gates as nested work. */
    Pass attach();

    /** The value of {@link #HEADER} for a call made under this pass; empty if closed or in a safe region. */
    Optional<String> header();

    /** Leaves the gate. Any thread may call it, and a second call does nothing. */
    @Override
    void close();

    /** The body of a safe region. */
    @FunctionalInterface
    interface Region<T extends @Nullable Object, E extends Exception> {
        T run() throws E;
    }
}
