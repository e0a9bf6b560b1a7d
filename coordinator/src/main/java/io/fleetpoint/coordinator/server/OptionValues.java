package io.fleetpoint.coordinator.server;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.core.catalogue.Schedule;
import io.fleetpoint.proto.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What was given for each option: by a flag, else the environment, else the YAML file. */
final class OptionValues {
    private final Map<String, OptionValue> given = new HashMap<>();
    private final List<Schedule> schedules;

    OptionValues(Map<String, String> flags, Map<String, String> env) {
        for (Option option : Option.ALL) {
            String variable = env.get(option.variable());
            if (variable != null && !variable.isEmpty()) {
                given.put(option.name(), new OptionValue(variable, option.variable()));
            }
        }
        flags.forEach((name, value) -> {
            if (Option.ALL.stream().noneMatch(option -> option.name().equals(name))) {
                throw new StartupException("unknown option " + Text.quote("--" + name));
            }
            given.put(name, new OptionValue(value, "--" + name));
        });
        ConfigFile file =
                find(Option.CONFIG).map(OptionValue::path).map(ConfigFile::read).orElse(ConfigFile.EMPTY);
        file.values().forEach(given::putIfAbsent);
        schedules = file.schedules();
    }

    Optional<OptionValue> find(Option option) {
        return Optional.ofNullable(given.get(option.name()));
    }

    /** The value of an option that has a default. */
    OptionValue get(Option option) {
        return find(option).orElseGet(() -> new OptionValue(requireNonNull(option.defaultValue()), option.name()));
    }

    List<Schedule> schedules() {
        return schedules;
    }
}
