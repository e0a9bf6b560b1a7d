package io.fleetpoint.examples.switchover;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A way to a port on loopback that can go silent, as a network does: nothing is closed, and nothing arrives. */
final class SilenceableProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private boolean cut;

    SilenceableProxy(int port) throws IOException {
        inBackground(() -> {
            while (true) {
                Socket near = listener.accept();
                Socket far = new Socket(InetAddress.getLoopbackAddress(), port);
                inBackground(() -> copy(near, far));
                inBackground(() -> copy(far, near));
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    synchronized void cut() {
        cut = true;
    }

    /** What was sent meanwhile arrives now. */
    synchronized void restore() {
        cut = false;
        notifyAll();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void copy(Socket from, Socket to) throws IOException, InterruptedException {
        try (to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[8192];
            for (int count = 0; count >= 0; awaitRestored()) {
                to.getOutputStream().write(buffer, 0, count);
                count = from.getInputStream().read(buffer);
            }
        }
    }

    private synchronized void awaitRestored() throws InterruptedException {
        while (cut) {
            wait();
        }
    }

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (IOException | InterruptedException closed) {
                        // One end has gone, and the other hears of it by its socket.
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
