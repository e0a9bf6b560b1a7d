package io.fleetpoint.harness.process;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Loopback ports for servers that bind them later, or come back on the same one.
 *
 * <p>They lie below the ports that the kernel hands out, so that no outgoing connection takes one meanwhile. JVMs that
 * run side by side do not share any: each reserves a block by keeping the block's first port bound until it exits.
 */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    private static final int FIRST = 12_000;
    private static final int BLOCK_SIZE = 200;
    private static final int BLOCKS = 100;

    /** Keeps the garbage collector from closing them. */
    private static final List<Socket> RESERVATIONS = new ArrayList<>();

    private static int next;

    private Ports() {}

    public static synchronized int free() throws IOException {
        while (true) {
            if (next % BLOCK_SIZE == 0) {
                next = reserveBlock() + 1;
            }
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(onLoopback(next++));
                return probe.getLocalPort();
            } catch (BindException taken) {
                // Another program has it.
            }
        }
    }

    public static String address(int port) {
        return LOOPBACK + ":" + port;
    }

    public static String url(int port) {
        return "http://" + address(port);
    }

    /** Returns the block's first port. */
    private static int reserveBlock() throws IOException {
        int offset = ThreadLocalRandom.current().nextInt(BLOCKS);
        for (int i = 0; i < BLOCKS; i++) {
            Socket reservation = new Socket();
            try {
                reservation.setReuseAddress(false);
                reservation.bind(onLoopback(FIRST + (offset + i) % BLOCKS * BLOCK_SIZE));
                RESERVATIONS.add(reservation);
                return reservation.getLocalPort();
            } catch (BindException taken) {
                reservation.close();
            }
        }
        throw new BindException("all " + BLOCKS + " blocks of ports from " + FIRST + " are reserved");
    }

    private static InetSocketAddress onLoopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
