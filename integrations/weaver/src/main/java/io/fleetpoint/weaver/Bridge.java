package io.fleetpoint.weaver;

import org.jspecify.annotations.Nullable;

/**
 * All that woven code refers to. The build moves it into {@code java.lang}, the one place that every class loader
 * and module can see, so it may itself refer to nothing outside {@code java.base}.
 */
public abstract class Bridge {
    @SuppressWarnings("NullAway.Init") // Set before any class is woven.
    public static volatile Bridge installed;

    protected Bridge() {}

    public abstract AutoCloseable enterMethod(String gate);

    /** Null if the call is not gated, and a {@link Boolean} if it was refused and must not run. */
    public abstract @Nullable Object enterRequest(Object request, Object response);

    /** Returns what is left to throw. */
    public abstract @Nullable Throwable leaveRequest(Object entered, @Nullable Throwable failure);

    /** The task, with the pass of the request that starts it. */
    public abstract Runnable carryRequest(Runnable task);

    /** Null if the call is no borrow. */
    public abstract @Nullable Object enterBorrow(Object source, String method) throws Exception;

    /** Returns the connection to hand out; that is null if the borrow failed. */
    public abstract @Nullable Object leaveBorrow(Object entered, @Nullable Object connection, String declaredType);

    /** A borrow has begun whose connection arrives later, out of the gate's reach. */
    public abstract void enterAsyncBorrow(String method);

    /** Returns what to close after the connection, or null. */
    public abstract @Nullable AutoCloseable enterClose(Object connection);

    public abstract void sawPool(Object pool);

    public abstract void sawTransactionManager(Object manager);

    public abstract Object enterHealth();

    /** Returns what to answer instead, or null. */
    public abstract @Nullable Object leaveHealth(Object entered, Object indicator, @Nullable Object health)
            throws Exception;
}
