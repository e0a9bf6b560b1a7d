package io.fleetpoint.coordinator.grid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.config.DiscoveryStrategyConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.spi.exception.PartitionMigratingException;
import com.hazelcast.spi.properties.ClusterProperty;
import com.hazelcast.spi.properties.HazelcastProperties;
import io.fleetpoint.coordinator.peers.Address;
import io.fleetpoint.coordinator.peers.ClusterSecret;
import io.fleetpoint.coordinator.peers.Membership;
import io.fleetpoint.coordinator.peers.Peer;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Judges configurations only. No member starts here. */
class HazelcastIsolationTest {
    private static Config config() {
        Peer self = new Peer("a", new Address("127.0.0.1", 7421), new Address("127.0.0.1", 7422));
        Membership cluster = new Membership(self, List.of(self), new ClusterSecret("secret"));
        return HazelcastConfig.of(cluster, InetAddress.getLoopbackAddress(), Duration.ofDays(1));
    }

    private static void assertRefused(String cause, Consumer<Config> change) {
        Config config = config();
        HazelcastIsolation.check(config);
        change.accept(config);
        assertThatThrownBy(() -> HazelcastIsolation.check(config)).hasMessageContaining(cause);
    }

    @Test
    void hazelcastsDefaultsAreRefused() {
        assertThatThrownBy(() -> HazelcastIsolation.check(new Config())).hasMessageContaining("phone.home");
    }

    @Test
    void everyWayToFindOtherMembersIsRefusedInEitherJoin() {
        Map<String, Consumer<JoinConfig>> ways = Map.of(
                "auto-detection", join -> join.getAutoDetectionConfig().setEnabled(true),
                "multicast", join -> join.getMulticastConfig().setEnabled(true),
                "AWS", join -> join.getAwsConfig().setEnabled(true),
                "Azure", join -> join.getAzureConfig().setEnabled(true),
                "GCP", join -> join.getGcpConfig().setEnabled(true),
                "Kubernetes", join -> join.getKubernetesConfig().setEnabled(true),
                "Eureka", join -> join.getEurekaConfig().setEnabled(true),
                "plugin",
                        join -> join.getDiscoveryConfig().addDiscoveryStrategyConfig(new DiscoveryStrategyConfig("x")));
        ways.forEach((name, way) -> {
            assertRefused(name, config -> way.accept(config.getNetworkConfig().getJoin()));
            assertRefused(
                    name, config -> way.accept(config.getAdvancedNetworkConfig().getJoin()));
        });
    }

    @Test
    void phoningHomeBindingEverywhereAndServingClientsAreRefused() {
        assertRefused("phone.home", config -> config.setProperty("hazelcast.phone.home.enabled", "true"));
        assertRefused("bind.any", config -> config.getProperties().remove("hazelcast.socket.bind.any"));
        assertRefused("clients", config -> config.getAdvancedNetworkConfig().setEnabled(false));
        assertRefused(
                "clients",
                config -> config.getAdvancedNetworkConfig().setClientEndpointConfig(new ServerSocketEndpointConfig()));
    }

    @Test
    void systemPropertiesTurnNothingOn() {
        var switches = List.of(
                ClusterProperty.PHONE_HOME_ENABLED,
                ClusterProperty.DISCOVERY_SPI_ENABLED,
                ClusterProperty.SOCKET_SERVER_BIND_ANY);
        List<String> names = new ArrayList<>(
                List.of("hz.network.join.auto-detection.enabled", "hz.advanced-network.join.multicast.enabled"));
        switches.forEach(property -> names.add(property.getName()));
        names.forEach(name -> System.setProperty(name, "true"));
        try {
            Config config = config();
            HazelcastIsolation.check(config);
            assertThat(switches).noneMatch(new HazelcastProperties(config)::getBoolean);
        } finally {
            names.forEach(System::clearProperty);
        }
    }

    @Test
    void onlyTheMembersOwnFailuresAreDeserialized() {
        var serialization = new DefaultSerializationServiceBuilder()
                .setConfig(config().getSerializationConfig())
                .build();
        Object failure = serialization.toObject(serialization.toData(new PartitionMigratingException("moving")));
        assertThat(failure).isInstanceOf(PartitionMigratingException.class);
        var other = serialization.toData(new AtomicReference<>(new PriorityQueue<String>()));
        assertThatThrownBy(() -> serialization.toObject(other)).hasStackTraceContaining("is not allowed");
    }
}
