package io.fleetpoint.harness.process;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for servers that must come back on the same one. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    // Below the ports that the kernel hands out, so that no outgoing connection takes one during a restart.
    // Each of the test JVMs that run side by side has its own share.
    private static final int COUNT = 5000;
    private static final int FIRST =
            12_000 + (2 * Integer.getInteger("test.lane", 0) + Integer.getInteger("test.fork", 0)) % 4 * COUNT;
    private static int cursor = ThreadLocalRandom.current().nextInt(COUNT);

    private Ports() {}

    public static synchronized int free() throws IOException {
        for (int tried = 1; ; tried++) {
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), FIRST + cursor++ % COUNT));
                return probe.getLocalPort();
            } catch (BindException taken) {
                if (tried == COUNT) {
                    throw taken;
                }
            }
        }
    }

    public static String address(int port) {
        return HOST + ":" + port;
    }

    public static String url(int port) {
        return "http://" + address(port);
    }
}
