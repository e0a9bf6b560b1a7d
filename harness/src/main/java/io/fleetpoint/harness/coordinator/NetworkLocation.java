package io.fleetpoint.harness.coordinator;

import io.fleetpoint.harness.process.Ports;
import java.util.List;

/** Where a process runs: its address, and the command that puts it there. */
public record NetworkLocation(String address, List<String> prefix) {
    public static final NetworkLocation LOOPBACK = new NetworkLocation(Ports.LOOPBACK, List.of());
}
