package io.fleetpoint.integrations;

import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.process.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** A real Kafka broker. */
final class KafkaBroker {
    private KafkaBroker() {}

    /** Returns its address once it listens. */
    static String start(Workspace workspace) throws Exception {
        int port = Ports.free();
        String broker = "127.0.0.1:" + port;
        String settings = Files.writeString(
                        workspace.path("broker.properties"), """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://127.0.0.1:%2$d
            advertised.listeners=PLAINTEXT://%1$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%2$d
            log.dirs=%3$s
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            group.initial.rebalance.delay.ms=0
            """.formatted(broker, Ports.free(), workspace.path("log")))
                .toString();
        workspace.run(
                Map.of(),
                Jdk.CURRENT.runOnOwnClassPath(
                        "kafka.tools.StorageTool",
                        Jdk.QUICK_START,
                        "format",
                        "-c",
                        settings,
                        "--cluster-id=" + Uuid.randomUuid()));
        ChildProcess server =
                workspace.start("broker", Jdk.CURRENT.runOnOwnClassPath("kafka.Kafka", Jdk.QUICK_START, settings));
        server.await("listens", () -> {
            try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return probe.isConnected();
            } catch (IOException notYet) {
                return false;
            }
        });
        return broker;
    }
}
