package io.fleetpoint.weaver;

import io.fleetpoint.agent.Fleetpoint;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code fleetpoint-weaver.jar}. */
public final class Weaver {
    private Weaver() {}

    /** It never throws, since that would end the JVM. Without a coordinator it changes no class. */
    public static void premain(@Nullable String options, Instrumentation instrumentation) {
        Fleetpoint.premain(options);
        try {
            Fleetpoint agent = Fleetpoint.shared();
            Plan plan = Plan.read(System::getProperty, System::getenv);
            if (agent.gate(plan.firstGate()).isInert()) {
                return;
            }
            JavaLang.defineBridge(instrumentation);
            instrumentation.addTransformer(new Transformer(Sites.of(plan, agent)));
        } catch (Exception | LinkageError e) {
            System.err.println(
                    "fleetpoint: no gates are woven: " + (e instanceof IllegalArgumentException ? e.getMessage() : e));
        }
    }
}
