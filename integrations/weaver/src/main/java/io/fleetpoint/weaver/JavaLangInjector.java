package io.fleetpoint.weaver;

import io.fleetpoint.jdbc.support.AddressCache;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Defines the bridge in {@code java.lang}. That package is opened only to a copy of this class in a loader of its
 * own, so the application gains no access. Appending to the boot class path would instead turn class sharing off.
 */
public final class JavaLangInjector {
    private JavaLangInjector() {}

    static void defineBridge(Instrumentation instrumentation) throws IOException, ReflectiveOperationException {
        URL jar = JavaLangInjector.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader own = new URLClassLoader(new URL[] {jar}, null);
                InputStream bridge = own.getResourceAsStream("java/lang/FleetpointBridge.class")) {
            instrumentation.redefineModule(
                    Object.class.getModule(),
                    Set.of(),
                    Map.of(),
                    Map.of("java.lang", Set.of(own.getUnnamedModule()), "java.net", Set.of(own.getUnnamedModule())),
                    Set.of(),
                    Map.of());
            byte[] bytes = Objects.requireNonNull(bridge, "the weaver's jar has no bridge")
                    .readAllBytes();
            own.loadClass(JavaLangInjector.class.getName())
                    .getMethod("define", byte[].class)
                    .invoke(null, (Object) bytes);
            if (own.loadClass(JavaLangInjector.class.getName())
                            .getMethod("addressCache")
                            .invoke(null)
                    instanceof Map<?, ?> cache) {
                AddressCache.use(cache);
            }
        }
    }

    /** Works only in the copy of this class to which {@code java.lang} has been opened. */
    public static void define(byte[] bytes) throws IllegalAccessException {
        MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup()).defineClass(bytes);
    }

    /** Also runs in the copy. The JDK has no public way to empty this cache. Null in a JDK that keeps it elsewhere. */
    public static @Nullable Object addressCache() {
        try {
            Field cache = InetAddress.class.getDeclaredField("cache");
            cache.setAccessible(true);
            return cache.get(null);
        } catch (ReflectiveOperationException moved) {
            return null;
        }
    }
}
