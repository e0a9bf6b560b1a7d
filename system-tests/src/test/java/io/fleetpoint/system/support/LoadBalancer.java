package io.fleetpoint.system.support;

import io.fleetpoint.harness.process.Ports;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A load balancer on loopback, in front of one port, that a test can take down. */
public final class LoadBalancer implements Closeable {
    private enum State {
        FORWARDING,
        DOWN,
        STALLED
    }

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int target;
    private final List<Socket> sockets = new ArrayList<>();
    private State state = State.FORWARDING;

    LoadBalancer(int target) throws IOException {
        this.target = target;
        inBackground(this::acceptAll);
    }

    public String url() {
        return Ports.url(listener.getLocalPort());
    }

    /** Closes every connection, and each new one at once. */
    public void cut() {
        become(State.DOWN);
    }

    /** Closes every connection. New ones are accepted and never answered. */
    public LoadBalancer stall() {
        become(State.STALLED);
        return this;
    }

    public void restore() {
        become(State.FORWARDING);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    private synchronized void become(State next) {
        state = next;
        sockets.forEach(LoadBalancer::hangUp);
        sockets.clear();
    }

    private void acceptAll() {
        try {
            while (true) {
                admit(listener.accept());
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private synchronized void admit(Socket client) {
        sockets.add(client);
        switch (state) {
            case FORWARDING -> forward(client);
            case DOWN -> hangUp(client);
            case STALLED -> {}
        }
    }

    private void forward(Socket client) {
        try {
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.add(server);
            inBackground(() -> copy(client, server));
            inBackground(() -> copy(server, client));
        } catch (IOException targetIsDown) {
            hangUp(client);
        }
    }

    private static void copy(Socket from, Socket to) {
        try {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
            to.shutdownOutput();
        } catch (IOException broken) {
            hangUp(to);
        }
    }

    private static void hangUp(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
