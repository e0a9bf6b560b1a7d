package io.fleetpoint.benchmarks.stop;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** The least that any stop can cost: two rounds of one byte out and one byte back, with a thread for each worker. */
final class TcpFloor implements Baseline {
    private final List<Socket> links = new ArrayList<>();

    TcpFloor(int workers) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, workers, loopback)) {
            for (int i = 0; i < workers; i++) {
                Socket worker = new Socket(loopback, server.getLocalPort());
                worker.setTcpNoDelay(true);
                Socket link = server.accept();
                link.setTcpNoDelay(true);
                links.add(link);
                Thread echo = new Thread(() -> echo(worker), "floor-" + i);
                echo.setDaemon(true);
                echo.start();
            }
        }
    }

    private static void echo(Socket worker) {
        try (worker) {
            InputStream in = worker.getInputStream();
            OutputStream out = worker.getOutputStream();
            for (int command = in.read(); command >= 0; command = in.read()) {
                out.write(command);
            }
        } catch (IOException e) {
            throw new IllegalStateException("a floor worker lost its link", e);
        }
    }

    @Override
    public void stopAndResume() throws IOException {
        for (int round = 0; round < 2; round++) {
            for (Socket link : links) {
                link.getOutputStream().write(round);
            }
            for (Socket link : links) {
                if (link.getInputStream().read() != round) {
                    throw new IOException("a floor worker gave the wrong answer");
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (Socket link : links) {
            link.close();
        }
    }
}
