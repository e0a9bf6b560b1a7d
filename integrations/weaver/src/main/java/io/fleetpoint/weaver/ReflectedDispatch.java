package io.fleetpoint.weaver;

import io.fleetpoint.calls.support.HttpRefusal;
import io.fleetpoint.calls.support.ServletDispatch;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request of the {@code jakarta} or {@code javax} servlet API, neither of which the weaver's loader can see. */
record ReflectedDispatch(Api api, Object request, Object response) implements ServletDispatch {
    private static final ClassValue<Optional<Api>> APIS = new ClassValue<>() {
        @Override
        protected Optional<Api> computeValue(Class<?> requestType) {
            return Api.of("jakarta.servlet.", requestType).or(() -> Api.of("javax.servlet.", requestType));
        }
    };

    /** Null if this is not an HTTP request. */
    static @Nullable ReflectedDispatch of(Object request, Object response) {
        return APIS.get(request.getClass())
                .map(api -> new ReflectedDispatch(api, request, response))
                .orElse(null);
    }

    @Override
    public boolean isFirst() {
        return String.valueOf(api.call(request, "getDispatcherType")).equals("REQUEST");
    }

    @Override
    public String path() {
        return api.call(request, "getServletPath") + Objects.toString(api.call(request, "getPathInfo"), "");
    }

    @Override
    public @Nullable String header(String name) {
        return (String) api.call(request, "getHeader", name);
    }

    @Override
    public @Nullable Object attribute(String name) {
        return api.call(request, "getAttribute", name);
    }

    @Override
    public void setAttribute(String name, Object value) {
        api.call(request, "setAttribute", name, value);
    }

    @Override
    public boolean isAsyncStarted() {
        return Objects.equals(api.call(request, "isAsyncStarted"), true);
    }

    @Override
    public void whenComplete(Runnable action) {
        InvocationHandler events = (listener, method, arguments) -> switch (method.getName()) {
            case "onComplete" -> {
                action.run();
                yield null;
            }
            case "onStartAsync" -> listen(listener);
            case "equals" -> listener == arguments[0];
            default -> method.getDeclaringClass() == Object.class ? method.invoke(action) : null;
        };
        listen(Proxy.newProxyInstance(api.listener.getClassLoader(), new Class<?>[] {api.listener}, events));
    }

    private @Nullable Object listen(Object listener) {
        return api.call(Objects.requireNonNull(api.call(request, "getAsyncContext")), "addListener", listener);
    }

    @Override
    public boolean refuse() {
        if (Objects.equals(api.call(response, "isCommitted"), true)) {
            return false;
        }
        api.call(response, "reset");
        api.call(response, "setStatus", HttpRefusal.STATUS);
        api.call(response, "setHeader", "Retry-After", HttpRefusal.RETRY_AFTER_SECONDS);
        if (isAsyncStarted()) {
            api.call(Objects.requireNonNull(api.call(request, "getAsyncContext")), "complete");
        }
        return true;
    }

    /** The methods of one copy of a servlet API, by name. */
    record Api(Map<String, Method> methods, Class<?> listener) {
        static Optional<Api> of(String prefix, Class<?> requestType) {
            ClassLoader loader = requestType.getClassLoader();
            try {
                Class<?> request = Class.forName(prefix + "http.HttpServletRequest", false, loader);
                if (!request.isAssignableFrom(requestType)) {
                    return Optional.empty();
                }
                loader = request.getClassLoader();
                Class<?> listener = Class.forName(prefix + "AsyncListener", false, loader);
                Map<String, Method> methods = new HashMap<>();
                // Where a name is taken twice, the method that is wanted comes first and has the fewer parameters.
                for (Class<?> type : List.of(
                        request,
                        Class.forName(prefix + "http.HttpServletResponse", false, loader),
                        Class.forName(prefix + "AsyncContext", false, loader))) {
                    Arrays.stream(type.getMethods())
                            .sorted(Comparator.comparingInt(Method::getParameterCount))
                            .forEach(method -> methods.putIfAbsent(method.getName(), method));
                }
                return Optional.of(new Api(methods, listener));
            } catch (ClassNotFoundException otherApi) {
                return Optional.empty();
            }
        }

        @Nullable
        Object call(Object target, String name, Object... arguments) {
            try {
                return Objects.requireNonNull(methods.get(name), name).invoke(target, arguments);
            } catch (ReflectiveOperationException e) {
                throw e.getCause() instanceof RuntimeException own
                        ? own
                        : new IllegalStateException(name + " failed", e);
            }
        }
    }
}
