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

    /** Null if the call is not gated. */
    public abstract @Nullable Object enterBorrow(Object dataSource) throws Exception;

    /** A {@code getConnection} has begun whose return type leaves no room for a gated connection. */
    public abstract void enterNarrowBorrow(Object dataSource);

    /** Returns the connection to hand out; that is null if the borrow failed. */
    public abstract @Nullable Object leaveBorrow(Object entered, @Nullable Object connection);
}
