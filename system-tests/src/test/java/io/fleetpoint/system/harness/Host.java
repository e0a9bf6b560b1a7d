package io.fleetpoint.system.harness;

import java.util.List;

/** Where a process runs: its address, and the command that puts it there. */
public record Host(String address, List<String> prefix) {
    public static final Host LOOPBACK = new Host(Ports.HOST, List.of());
}
