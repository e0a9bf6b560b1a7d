package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.proto.link.GateState;
import io.fleetpoint.proto.link.Stragglers;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All gates of one agent, as the protocol drives them. It owns no thread and reads no clock. Any thread may call any
 * method, and none waits for work.
 *
 * <p>One list of gate names is closed at a time. The name "*" stands for every gate, and the list also covers gates
 * that are made later. Closed gates stop the agent's own new work, but admit calls whose header says that their caller
 * is draining. Sealed gates stop those too.
 */
public interface GateSet {
    /** Called outside the gates' lock, usually on a worker's thread. It must not block or throw. */
    interface Listener {
        /**
         * Leaving work may have changed {@link #isOwnWorkDrained} or {@link #isSealedAndEmpty}. Not called for what {@link
         * #close} and {@link #seal} themselves bring about, so ask after those.
         */
        void drainChanged();

        /** A gate or a hook was added, or {@link #acceptsCalls} became true. */
        void declarationsChanged();
    }

    /** The gate with this name, made on first use. Throws for a bad name, or for one gate too many. */
    Gate gate(String name);

    /**
     * Closes these gates and opens all others. A gate that was closed and is named again does not open in between.
     *
     * @param sealAtOnce whether calls with a header wait too
     */
    void close(Collection<String> gates, boolean sealAtOnce);

    /** Makes calls with a header wait too. Does nothing if no gates are closed. */
    void seal();

    /** Opens the closed gates, if any, and admits the waiting work. */
    void open();

    /**
     * Whether gates are closed and only incoming calls are still inside them. Once true, it stays true until they open.
     */
    boolean isOwnWorkDrained();

    /** Whether gates are sealed and nothing is inside them. Once true, it stays true until they open. */
    boolean isSealedAndEmpty();

    /** Whether any gate takes calls with a header, so that a drain needs two rounds. */
    boolean acceptsCalls();

    /** Whether any work has ever entered one of these gates. */
    boolean everAdmitted(Collection<String> gates);

    /** For each gate that work has ever entered, how long ago that first was, by the coarse clock. */
    Map<String, Long> nanosSinceFirstWork();

    /** The oldest passes inside the closed gates, with their stacks. The safepoint id is not set. */
    Stragglers stragglers(int max);

    /** The state of each gate, in the order they were made. Also forgets threads that are dead or idle. */
    List<GateState> gateStates();

    /** How many pieces of work waited since gates were last closed. The figure is kept after they open. */
    int waited();

    /** How many pieces of work were refused while gates were last closed. The figure is kept after they open. */
    long refused();

    /** The warnings of the gates that the list covers, each after its gate's name. */
    List<String> warnings(Collection<String> gates);

    /** Why any of the gates that the list covers is incomplete, each after its gate's name. */
    List<String> incomplete(Collection<String> gates);

    /** One element, with or without hooks, for each existing gate that the list covers. */
    List<GateHooks> hooks(Collection<String> gates);

    /**
     * For the agent's {@code close()}: every gate refuses new, waiting and suspended work from now on. Work that is
     * inside may finish, and may enter further gates unless a pause has closed them.
     */
    void refuseAllForGood();

    /** For the moment before the JVM halts: new work waits at every gate, which unlike a refusal prints nothing. */
    void blockAllForGood();

    /**
     * For JVM exit: if {@link #isSealedAndEmpty}, the sealed gates refuse all work and never open again.
     *
     * @return whether they were sealed and empty
     */
    boolean refuseSealedForGood();

    /**
     * Whether no gate has work inside. After {@link #refuseAllForGood} or {@link #blockAllForGood}, none ever will
     * once this has been true. The listener does not announce it: ask on each tick.
     */
    boolean isIdle();

    /** Sets the coarse clock by which passes are aged. Call it about every 50 ms. */
    void tick(long nowNanos);

    /** The value of Fleetpoint-Pass for a call from this thread; empty if it holds no pass. */
    Optional<String> passHeader();
}
