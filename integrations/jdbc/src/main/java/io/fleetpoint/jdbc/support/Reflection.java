package io.fleetpoint.jdbc.support;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reaches other libraries by name, since they may be absent or in a class loader that this class cannot see. */
public final class Reflection {
    private static final ClassValue<Map<String, Class<?>>> SUPERTYPES = new ClassValue<>() {
        @Override
        protected Map<String, Class<?>> computeValue(Class<?> type) {
            Map<String, Class<?>> found = new LinkedHashMap<>();
            found.put(type.getName(), type);
            if (type.getSuperclass() != null) {
                found.putAll(get(type.getSuperclass()));
            }
            for (Class<?> implemented : type.getInterfaces()) {
                found.putAll(get(implemented));
            }
            return found;
        }
    };

    private static final ClassValue<Map<Signature, Optional<Method>>> METHODS = new ClassValue<>() {
        @Override
        protected Map<Signature, Optional<Method>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private record Signature(String name, int parameters) {}

    private Reflection() {}

    /** The first of these types that the object is an instance of. */
    public static @Nullable Class<?> supertype(Object object, String... names) {
        Map<String, Class<?>> supertypes = SUPERTYPES.get(object.getClass());
        for (String name : names) {
            Class<?> found = supertypes.get(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    public static boolean isA(Object object, String... names) {
        return supertype(object, names) != null;
    }

    public static @Nullable Class<?> load(String name, @Nullable ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }

    /**
     * Calls the public method of that name and number of parameters.
     *
     * @throws IllegalStateException if there is none, or it fails
     */
    public static @Nullable Object call(Object target, String name, Object... arguments) {
        Method method = method(target.getClass(), name, arguments.length)
                .orElseThrow(() -> new IllegalStateException(target.getClass().getName() + " has no method " + name));
        return invoke(method, target, arguments);
    }

    public static @Nullable Object callStatic(Class<?> type, String name, Object... arguments) {
        Method method = method(type, name, arguments.length)
                .orElseThrow(() -> new IllegalStateException(type.getName() + " has no method " + name));
        return invoke(method, null, arguments);
    }

    /** Null if the field is, or if there is none that can be read. */
    public static @Nullable Object field(Object target, String name) {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            try {
                return read(type.getDeclaredField(name), target);
            } catch (NoSuchFieldException | LinkageError notHere) {
                // It may be inherited.
            }
        }
        return null;
    }

    static @Nullable Object read(Field field, Object target) {
        try {
            return field.trySetAccessible() ? field.get(target) : null;
        } catch (IllegalAccessException closed) {
            return null;
        }
    }

    static Optional<Method> method(Class<?> type, String name, int parameters) {
        return METHODS.get(type).computeIfAbsent(new Signature(name, parameters), wanted -> find(type, wanted));
    }

    private static Optional<Method> find(Class<?> type, Signature wanted) {
        for (Class<?> supertype : SUPERTYPES.get(type).values()) {
            try {
                for (Method method : supertype.getMethods()) {
                    if (method.getName().equals(wanted.name())
                            && method.getParameterCount() == wanted.parameters()
                            && method.trySetAccessible()) {
                        return Optional.of(method);
                    }
                }
            } catch (LinkageError namesAnAbsentClass) {
                // One of its interfaces may still declare the method.
            }
        }
        return Optional.empty();
    }

    private static @Nullable Object invoke(Method method, @Nullable Object target, Object[] arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException(method.getName() + " failed: " + e.getCause(), e.getCause());
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("cannot call " + method, e);
        }
    }

    /** Calls the method for a proxy, which must throw what the target throws. */
    public static @Nullable Object forward(Object target, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
