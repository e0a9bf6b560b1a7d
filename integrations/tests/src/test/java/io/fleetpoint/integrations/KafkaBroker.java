package io.fleetpoint.integrations;

import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.harness.process.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import org.apache.kafka.common.Uuid;

/** A real Kafka broker. */
final class KafkaBroker {
    private KafkaBroker() {}

    /** Returns its address once it listens. */
    static String start(TemporaryWorkspace workspace) throws Exception {
        int port = TemporaryWorkspace.freePort();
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
            """.formatted(broker, TemporaryWorkspace.freePort(), workspace.path("log")))
                .toString();
        workspace.java(
                        "format",
                        TemporaryWorkspace.QUICK_START,
                        "kafka.tools.StorageTool",
                        "format",
                        "-c",
                        settings,
                        "--cluster-id=" + Uuid.randomUuid())
                .awaitSuccess();
        ChildProcess server = workspace.java("broker", TemporaryWorkspace.QUICK_START, "kafka.Kafka", settings);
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
