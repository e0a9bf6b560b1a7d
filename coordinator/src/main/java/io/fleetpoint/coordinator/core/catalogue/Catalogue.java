package io.fleetpoint.coordinator.core.catalogue;

import static io.fleetpoint.coordinator.core.catalogue.OperationType.Trait.FREEZES;
import static io.fleetpoint.coordinator.core.catalogue.OperationType.Trait.LIGHT;
import static io.fleetpoint.coordinator.core.catalogue.OperationType.Trait.MERGES;
import static io.fleetpoint.coordinator.core.catalogue.OperationType.Trait.NO_BODY;
import static io.fleetpoint.coordinator.core.catalogue.OperationType.Trait.OPEN_PARAMS;
import static io.fleetpoint.coordinator.log.Spec.Mode.PARALLEL;
import static io.fleetpoint.coordinator.log.Spec.Mode.ROLLING;
import static io.fleetpoint.coordinator.log.Spec.Mode.SAFEPOINT;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.proto.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every type of operation. */
public final class Catalogue {
    public static final String PAUSE = "pause";

    private static final Duration BRIEF = Duration.ofSeconds(10);
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final int MAX_PARTS = 10_000;

    private static final Map<String, OperationType> TYPES = Stream.of(
                    new OperationType(PAUSE, SAFEPOINT, "operator", BRIEF, Set.of(NO_BODY), List.of()),
                    new OperationType(
                            "force-safepoint", SAFEPOINT, "operator", BRIEF, Set.of(NO_BODY, MERGES), List.of()),
                    new OperationType(
                            "thread-dump",
                            PARALLEL,
                            "diagnostics",
                            BRIEF,
                            Set.of(LIGHT, MERGES),
                            List.of(Param.text("thread"), Param.flag("locks"))),
                    new OperationType("gc", ROLLING, "operator", LONG, Set.of(MERGES, FREEZES), List.of()),
                    new OperationType(
                            "action",
                            PARALLEL,
                            "operator",
                            LONG,
                            Set.of(OPEN_PARAMS),
                            List.of(Param.identifier("name").required(), Param.number("parts", 1, MAX_PARTS))))
            .collect(Collectors.toUnmodifiableMap(OperationType::name, type -> type));

    private Catalogue() {}

    /** The type of this name, or a 400 that lists the known ones. */
    public static OperationType named(String name) {
        OperationType type = TYPES.get(name);
        if (type == null) {
            throw new ProblemException(
                    400,
                    "no operation is called " + Text.quote(name) + "; known types: "
                            + String.join(", ", new TreeSet<>(TYPES.keySet())));
        }
        return type;
    }

    /** Whether the spec's type has the trait. A type that a later version logged has none. */
    public static boolean has(Spec spec, OperationType.Trait trait) {
        OperationType type = TYPES.get(spec.getType());
        return type != null && type.is(trait);
    }
}
