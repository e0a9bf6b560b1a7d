package io.fleetpoint.calls.support;

import org.jspecify.annotations.Nullable;

/** One run of a servlet request through its filters, whichever servlet API and class loader it comes from. */
public interface ServletDispatch {
    /** False for an asynchronous or error dispatch of a request that has been here before. */
    boolean isFirst();

    /** Within the application, decoded and normalised. */
    String path();

    @Nullable
    String header(String name);

    @Nullable
    Object attribute(String name);

    void setAttribute(String name, Object value);

    boolean isAsyncStarted();

    /** Runs this when the request has completed, however often it goes asynchronous. */
    void whenComplete(Runnable action);

    /** Replaces the response with an empty refusal, and ends the request; false if it is too late for that. */
    boolean refuse();
}
