package io.fleetpoint.coordinator.grid;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.instance.EndpointQualifier;
import java.util.List;
import java.util.Set;

/**
 * Keeps a member to its listed peers. Left to its defaults, Hazelcast probes cloud metadata addresses, sends
 * multicast and reports to its vendor. A {@link Config} made in code reads no file and no environment variable,
 * and its own properties outrank the system's, so each switch is set there.
 */
final class HazelcastIsolation {
    /** The one switch for which a system property outranks the configuration. */
    private static final String EXTRA_PORTS = "hazelcast.internal.tpc.enabled";

    private static final List<String> SWITCHED_OFF = List.of(
            "hazelcast.phone.home.enabled",
            "hazelcast.discovery.enabled",
            "hazelcast.discovery.public.ip.enabled",
            "hazelcast.socket.bind.any",
            "hazelcast.socket.server.bind.any",
            "hazelcast.socket.client.bind.any",
            EXTRA_PORTS);

    private HazelcastIsolation() {}

    static void apply(Config config) {
        SWITCHED_OFF.forEach(name -> config.setProperty(name, "false"));
        config.getAdvancedNetworkConfig().setEnabled(true);
        for (JoinConfig join : joins(config)) {
            join.getAutoDetectionConfig().setEnabled(false);
            join.getMulticastConfig().setEnabled(false);
            join.getAwsConfig().setEnabled(false);
            join.getAzureConfig().setEnabled(false);
            join.getGcpConfig().setEnabled(false);
            join.getKubernetesConfig().setEnabled(false);
            join.getEurekaConfig().setEnabled(false);
        }
    }

    /** Throws unless a member with this configuration would talk to its listed peers alone. */
    static void check(Config config) {
        for (String name : SWITCHED_OFF) {
            // Config.getProperty would fall back on a system property, which can change after this check.
            refuseIf(!"false".equals(config.getProperties().getProperty(name)), name);
        }
        refuseIf(Boolean.getBoolean(EXTRA_PORTS), EXTRA_PORTS);
        for (JoinConfig join : joins(config)) {
            refuseIf(join.getAutoDetectionConfig().isEnabled(), "auto-detection");
            refuseIf(join.getMulticastConfig().isEnabled(), "multicast");
            refuseIf(join.getAwsConfig().isEnabled(), "AWS discovery");
            refuseIf(join.getAzureConfig().isEnabled(), "Azure discovery");
            refuseIf(join.getGcpConfig().isEnabled(), "GCP discovery");
            refuseIf(join.getKubernetesConfig().isEnabled(), "Kubernetes discovery");
            refuseIf(join.getEurekaConfig().isEnabled(), "Eureka discovery");
            refuseIf(join.getDiscoveryConfig().isEnabled(), "a discovery plugin");
        }
        var network = config.getAdvancedNetworkConfig();
        refuseIf(
                !network.isEnabled() || !network.getEndpointConfigs().keySet().equals(Set.of(EndpointQualifier.MEMBER)),
                "an endpoint for clients");
    }

    private static List<JoinConfig> joins(Config config) {
        return List.of(
                config.getNetworkConfig().getJoin(),
                config.getAdvancedNetworkConfig().getJoin());
    }

    private static void refuseIf(boolean on, String what) {
        if (on) {
            throw new IllegalStateException("refusing to start a Hazelcast member with " + what + " switched on");
        }
    }
}
