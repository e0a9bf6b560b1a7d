package io.fleetpoint.system;

import io.fleetpoint.harness.process.Jdk;
import java.util.List;

class HostIT extends HostChecks {
    @Override
    List<Jdk> jdks() {
        return List.of(Jdk.CURRENT);
    }
}
