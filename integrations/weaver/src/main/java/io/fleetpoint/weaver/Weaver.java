package io.fleetpoint.weaver;

import io.fleetpoint.agent.Fleetpoint;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code fleetpoint-weaver.jar}. */
public final class Weaver {
    /** Stands for the gates of settings that cannot be read, so that a pause of every gate is refused. */
    private static final String UNKNOWN_GATES = "weaver";

    private Weaver() {}

    /** It never throws, since that would end the JVM. Without a coordinator it changes no class. */
    public static void premain(@Nullable String options, Instrumentation instrumentation) {
        Fleetpoint.premain(options);
        Fleetpoint agent = null;
        List<String> gates = List.of(UNKNOWN_GATES);
        try {
            agent = Fleetpoint.shared();
            WeaverSettings settings = WeaverSettings.read(System::getProperty, System::getenv);
            gates = List.copyOf(settings.gates().keySet());
            if (!agent.gate(settings.firstGate()).isInert()) {
                install(settings, agent, instrumentation);
            }
        } catch (Exception | LinkageError e) {
            String reason = "no gates are woven: " + (e instanceof IllegalArgumentException ? e.getMessage() : e);
            System.err.println("fleetpoint: " + reason);
            if (agent != null) {
                for (String gate : gates) {
                    agent.gate(gate).incomplete(reason);
                }
            }
        }
    }

    private static void install(WeaverSettings settings, Fleetpoint agent, Instrumentation instrumentation)
            throws Exception {
        JavaLangInjector.defineBridge(instrumentation);
        List<WeavingRule> rules = WeavingRules.of(settings, agent);
        // Look for the named classes before reporting any gate as incomplete. If this worker starts during a pause,
        // even a brief report would break that pause.
        List<WeavingRule> unmatched = new ArrayList<>(rules);
        unmatched.removeIf(rule -> UnloadedClasses.willMatch(rule, ClassLoader.getSystemClassLoader()));
        GateCoverage coverage = new GateCoverage(unmatched);
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            for (WeavingRule rule : rules) {
                if (loaded.getName().equals(rule.onlyClass())) {
                    coverage.failed(rule.gate(), loaded.getName(), "it was loaded before the weaver");
                }
            }
        }
        WovenGates.install(settings, agent, coverage);
        instrumentation.addTransformer(new WeavingTransformer(rules, coverage));
    }
}
