package io.fleetpoint.agent;

import io.fleetpoint.agent.internal.settings.SettingSources;
import io.fleetpoint.agent.internal.settings.Settings;
import io.fleetpoint.proto.Text;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one shared agent. A system property marks it, because that is all that copies of this class in
 * different class loaders have in common.
 */
final class SharedAgent {
    /** Has the process id in it, since launchers hand their system properties on to child JVMs. */
    private static final String CLAIM =
            "io.fleetpoint.shared.".concat(Long.toString(ProcessHandle.current().pid()));

    private static volatile @Nullable Fleetpoint instance;
    private static volatile boolean attached;

    private SharedAgent() {}

    static Fleetpoint get() {
        Fleetpoint known = instance;
        return known != null ? known : create();
    }

    /**
     * For {@code -javaagent}, so that the host's {@code main} does not wait for the agent's classes. Whoever asks for the
     * agent meanwhile waits for it. The claim is made here, or a copy in the application could get in first.
     */
    static void startInBackground() {
        attached = true;
        if (SettingSources.namesACoordinator()) {
            System.getProperties().putIfAbsent(CLAIM, owner());
        }
        Thread starter = new Thread(null, new Starter(), "fleetpoint-start", 0, false);
        starter.setDaemon(true);
        starter.start();
    }

    /** Not a lambda, which costs a JVM that has just started many milliseconds. */
    private static final class Starter implements Runnable {
        @Override
        public void run() {
            var unused = get();
        }
    }

    /** Lets a redeployed application, with a new copy of the library, start its own. */
    static synchronized void closed(Fleetpoint agent) {
        if (agent.equals(instance)) {
            System.getProperties().remove(CLAIM, owner());
        }
    }

    /** A {@code -javaagent} that cannot start tells the host once, and lets it run on. */
    private static synchronized Fleetpoint create() {
        if (instance == null) {
            try {
                instance = start();
            } catch (RuntimeException | LinkageError e) {
                if (!attached) {
                    throw e;
                }
                System.getProperties().remove(CLAIM, owner());
                System.err.println("fleetpoint: the agent is off: " + Text.oneLine(String.valueOf(e.getMessage())));
                instance = Fleetpoint.start(null);
            }
        }
        return instance;
    }

    private static Fleetpoint start() {
        Settings settings = Fleetpoint.builder().settings();
        Object other = settings.coordinators().isEmpty()
                ? System.getProperty(CLAIM)
                : System.getProperties().putIfAbsent(CLAIM, owner());
        if (other != null && !other.equals(owner())) {
            throw new IllegalStateException(
                    "this JVM's shared Fleetpoint agent belongs to another copy of the library, in "
                            + other + ", so gates made through the copy in " + owner()
                            + " would never pause; keep one copy, for example by giving fleetpoint-agent the scope"
                            + " 'provided'");
        }
        return Fleetpoint.start(settings);
    }

    private static String owner() {
        ClassLoader loader = SharedAgent.class.getClassLoader();
        return loader == null
                ? "the boot class loader"
                : String.join("@", loader.getClass().getName(), Integer.toHexString(System.identityHashCode(loader)));
    }
}
