package io.fleetpoint.calls.support.pool;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of a container's objects. Its class may be of any version, and of a loader that this one cannot see. */
record ReflectedObject(Object object) {
    /** Only the JDK's types are kept on a container's classes, so that an undeployed application can go. */
    private static final ClassValue<Map<String, Optional<? extends AccessibleObject>>> MEMBERS = new ClassValue<>() {
        @Override
        protected Map<String, Optional<? extends AccessibleObject>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    /** Whether its class, or one that it extends, has a name that ends like this. */
    boolean is(String name) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().endsWith(name)) {
                return true;
            }
        }
        return false;
    }

    boolean has(String getter) {
        return method(getter, 0).isPresent();
    }

    ReflectedObject get(String getter) {
        return find(getter).orElseThrow(() -> missing(getter));
    }

    Optional<ReflectedObject> find(String getter) {
        return Optional.ofNullable(call(getter)).map(ReflectedObject::new);
    }

    int number(String getter) {
        return ((Number) get(getter).object).intValue();
    }

    @Nullable
    Object call(String name, Object... arguments) {
        try {
            return ((Method) method(name, arguments.length).orElseThrow(() -> missing(name))).invoke(object, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(object.getClass().getName() + "." + name + " failed", e);
        }
    }

    ReflectedObject field(String name) {
        return findField(name).orElseThrow(() -> missing(name));
    }

    /** Empty if there is no such field, or it is null. */
    Optional<ReflectedObject> findField(String name) {
        Optional<? extends AccessibleObject> field = MEMBERS.get(object.getClass())
                .computeIfAbsent(
                        name,
                        key -> Stream.<Class<?>>iterate(object.getClass(), type -> type != null, Class::getSuperclass)
                                .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                                .filter(found -> found.getName().equals(name) && found.trySetAccessible())
                                .findFirst());
        try {
            return field.isEmpty()
                    ? Optional.empty()
                    : Optional.ofNullable(((Field) field.get()).get(object)).map(ReflectedObject::new);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private Optional<? extends AccessibleObject> method(String name, int parameters) {
        return MEMBERS.get(object.getClass())
                .computeIfAbsent(
                        name + "/" + parameters,
                        key -> Arrays.stream(object.getClass().getMethods())
                                .filter(found -> found.getName().equals(name)
                                        && found.getParameterCount() == parameters
                                        && found.trySetAccessible())
                                .findFirst());
    }

    private IllegalStateException missing(String member) {
        return new IllegalStateException(object.getClass().getName() + " has no " + member);
    }
}
