package io.fleetpoint.simulation;

import io.fleetpoint.agent.internal.protocol.HostLocks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The lock files that the workers of one host or pod share. A process's death frees its own. */
final class Machine {
    private final Map<String, SimulatedWorker> owners = new LinkedHashMap<>();

    HostLocks survey(SimulatedWorker worker) {
        String own = "lock-of-" + worker.instanceId;
        owners.put(own, worker);
        return new HostLocks(
                own,
                owners.keySet().stream()
                        .filter(secret -> !owners.get(secret).isAlive())
                        .toList());
    }

    void discard(List<String> secrets) {
        secrets.forEach(owners::remove);
    }
}
