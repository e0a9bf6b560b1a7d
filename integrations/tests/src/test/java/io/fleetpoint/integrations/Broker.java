package io.fleetpoint.integrations;

import io.fleetpoint.examples.lab.Lab;
import io.fleetpoint.examples.lab.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import org.apache.kafka.common.Uuid;

/** A real Kafka broker. */
final class Broker {
    private Broker() {}

    /** Returns its address once it listens. */
    static String start(Lab lab) throws Exception {
        int port = Lab.freePort();
        String broker = "127.0.0.1:" + port;
        String settings = Files.writeString(
                        lab.path("broker.properties"), """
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
            """.formatted(broker, Lab.freePort(), lab.path("log")))
                .toString();
        lab.java(
                        "format",
                        Lab.QUICK_START,
                        "kafka.tools.StorageTool",
                        "format",
                        "-c",
                        settings,
                        "--cluster-id=" + Uuid.randomUuid())
                .awaitSuccess();
        Program server = lab.java("broker", Lab.QUICK_START, "kafka.Kafka", settings);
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
