package io.fleetpoint.jdbc.support;

import java.lang.reflect.Field;
import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's cache of host names, which would send new connections to a database's old address for 30 s. This reaches
 * into a private field because the JDK has no call that empties the cache, and reads the setting for its lifetime only
 * once.
 */
public final class AddressCache {
    private static volatile @Nullable Map<?, ?> cache;

    private AddressCache() {}

    /** For the weaver, which can open {@code java.net} through its instrumentation and so needs no {@code Unsafe}. */
    public static void use(Map<?, ?> opened) {
        cache = opened;
    }

    /** Returns whether this JVM allows it. */
    static boolean clear() {
        try {
            Map<?, ?> known = cache;
            if (known == null) {
                known = find();
                cache = known;
            }
            known.clear();
            return true;
        } catch (ReflectiveOperationException | RuntimeException denied) {
            return false;
        }
    }

    private static Map<?, ?> find() throws ReflectiveOperationException {
        Field field = InetAddress.class.getDeclaredField("cache");
        if (field.trySetAccessible()) {
            return (Map<?, ?>) field.get(null);
        }
        InetAddress.getLoopbackAddress(); // Initialises the class.
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, field);
        Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, field);
        return (Map<?, ?>) type.getMethod("getObject", Object.class, long.class).invoke(unsafe, base, offset);
    }
}
