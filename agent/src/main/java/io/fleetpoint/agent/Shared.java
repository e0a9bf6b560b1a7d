package io.fleetpoint.agent;

import io.fleetpoint.agent.internal.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one shared agent. A system property marks it, because that is all that copies of this class in
 * different class loaders have in common.
 */
final class Shared {
    /** Has the process id in it, since launchers hand their system properties on to child JVMs. */
    private static final String CLAIM =
            "io.fleetpoint.shared.".concat(Long.toString(ProcessHandle.current().pid()));

    private static volatile @Nullable Fleetpoint instance;

    private Shared() {}

    static Fleetpoint get() {
        Fleetpoint known = instance;
        return known != null ? known : create();
    }

    /** For a {@code -javaagent} that could not start: the host has been told once, and runs on. */
    static synchronized void fallBackToInert() {
        if (instance == null) {
            instance = Fleetpoint.inert();
        }
    }

    /** Lets a redeployed application, with a new copy of the library, start its own. */
    static synchronized void closed(Fleetpoint agent) {
        if (agent.equals(instance)) {
            System.getProperties().remove(CLAIM, owner());
        }
    }

    private static synchronized Fleetpoint create() {
        if (instance != null) {
            return instance;
        }
        Settings settings = Fleetpoint.builder().settings();
        Object other = settings.coordinators().isEmpty()
                ? System.getProperty(CLAIM)
                : System.getProperties().putIfAbsent(CLAIM, owner());
        if (other != null) {
            throw new IllegalStateException(
                    "this JVM's shared Fleetpoint agent belongs to another copy of the library, in "
                            + other + ", so gates made through the copy in " + owner()
                            + " would never pause; keep one copy, for example by giving fleetpoint-agent the scope 'provided'");
        }
        instance = Fleetpoint.start(settings);
        return instance;
    }

    private static String owner() {
        ClassLoader loader = Shared.class.getClassLoader();
        return loader == null
                ? "the boot class loader"
                : loader.getClass().getName() + "@" + Integer.toHexString(System.identityHashCode(loader));
    }
}
