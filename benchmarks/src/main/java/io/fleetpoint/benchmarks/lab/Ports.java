package io.fleetpoint.benchmarks.lab;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Free loopback ports below the range that outgoing connections take, so that a restarted node finds its own still free. */
public final class Ports {
    private static final int LAST = 32_000;
    private static int next = 24_000;

    private Ports() {}

    /** A port whose successor is free too: Hazelcast takes the one after Raft's. */
    public static synchronized int freePair() throws IOException {
        while (next < LAST) {
            int port = next;
            next += 2;
            if (isFree(port) && isFree(port + 1)) {
                return port;
            }
        }
        throw new IOException("no loopback port below " + LAST + " is free");
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
