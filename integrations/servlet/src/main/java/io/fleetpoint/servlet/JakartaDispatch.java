package io.fleetpoint.servlet;

import io.fleetpoint.calls.support.HttpRefusal;
import io.fleetpoint.calls.support.ServletDispatch;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

record JakartaDispatch(HttpServletRequest request, HttpServletResponse response) implements ServletDispatch {
    @Override
    public boolean isFirst() {
        return request.getDispatcherType() == DispatcherType.REQUEST;
    }

    @Override
    public String path() {
        String rest = request.getPathInfo();
        return rest == null ? request.getServletPath() : request.getServletPath() + rest;
    }

    @Override
    public @Nullable String header(String name) {
        return request.getHeader(name);
    }

    @Override
    public @Nullable Object attribute(String name) {
        return request.getAttribute(name);
    }

    @Override
    public void setAttribute(String name, Object value) {
        request.setAttribute(name, value);
    }

    @Override
    public boolean isAsyncStarted() {
        return request.isAsyncStarted();
    }

    @Override
    public void whenComplete(Runnable action) {
        request.getAsyncContext().addListener(new Completion(action));
    }

    @Override
    public boolean refuse() {
        if (response.isCommitted()) {
            return false;
        }
        response.reset();
        response.setStatus(HttpRefusal.STATUS);
        response.setHeader("Retry-After", HttpRefusal.RETRY_AFTER_SECONDS);
        if (isAsyncStarted()) {
            request.getAsyncContext().complete();
        }
        return true;
    }

    /** A container completes a request after its timeout or error too. */
    private record Completion(Runnable action) implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            action.run();
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }
}
