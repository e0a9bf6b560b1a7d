package io.fleetpoint.system.support;

import io.fleetpoint.harness.coordinator.NetworkLocation;
import io.fleetpoint.harness.process.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Test hosts: network namespaces on a bridge of their own, with no route beyond it. Needs root, iproute2 and
 * nftables. The rules that cut a host off live in its namespace, so the machine's firewall is untouched.
 */
public final class NetworkNamespaces implements AutoCloseable {
    private final String name = "fp" + ProcessHandle.current().pid();

    /** From the range that is reserved for testing networks. */
    private final String subnet = "198.18." + ProcessHandle.current().pid() % 256 + ".";

    private final List<NetworkLocation> hosts = new ArrayList<>();

    public NetworkNamespaces() throws IOException {
        run("ip link add " + name + " type bridge");
        run("ip addr add " + subnet + "1/24 dev " + name);
        run("ip link set " + name + " up");
    }

    public NetworkLocation addHost() throws IOException {
        String namespace = name + "-" + hosts.size();
        NetworkLocation host =
                new NetworkLocation(subnet + (10 + hosts.size()), List.of("ip", "netns", "exec", namespace));
        run("ip netns add " + namespace);
        hosts.add(host);
        run("ip link add " + namespace + " type veth peer name eth0 netns " + namespace);
        run("ip link set " + namespace + " master " + name + " up");
        run(host, "ip addr add " + host.address() + "/24 dev eth0");
        run(host, "ip link set eth0 up");
        run(host, "ip link set lo up");
        run(host, "nft add table ip cut");
        run(host, "nft add chain ip cut in { type filter hook input priority 0 ; }");
        run(host, "nft add chain ip cut out { type filter hook output priority 0 ; }");
        return host;
    }

    /** Drops every packet between the host and the other hosts. The test and its workers still reach it. */
    public void cutFromOtherHosts(NetworkLocation host) throws IOException {
        drop(
                host,
                hosts.stream()
                        .filter(other -> !other.equals(host))
                        .map(NetworkLocation::address)
                        .collect(Collectors.joining(",")));
    }

    public void cutFromEverything(NetworkLocation host) throws IOException {
        drop(host, subnet + "0/24");
    }

    public void heal() throws IOException {
        for (NetworkLocation host : hosts) {
            run(host, "nft flush table ip cut");
        }
    }

    private static void drop(NetworkLocation host, String addresses) throws IOException {
        run(
                host,
                "nft add rule ip cut in iifname eth0 ip saddr { " + addresses + " } drop ;"
                        + " add rule ip cut out oifname eth0 ip daddr { " + addresses + " } drop");
    }

    @Override
    public void close() throws IOException {
        for (int i = 0; i < hosts.size(); i++) {
            run("ip link del " + name + "-" + i);
            run("ip netns del " + name + "-" + i);
        }
        run("ip link del " + name);
    }

    private static void run(NetworkLocation host, String command) throws IOException {
        run(String.join(" ", host.prefix()) + " " + command);
    }

    private static void run(String command) throws IOException {
        Processes.run(new ProcessBuilder(command.split(" ")).redirectErrorStream(true));
    }
}
