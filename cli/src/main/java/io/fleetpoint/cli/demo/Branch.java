package io.fleetpoint.cli.demo;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One worker of the bank. A transfer debits a local account and then calls another branch for the credit, all
 * under one pass. The call carries the pass's header, so the other branch lets it finish while both drain.
 */
final class Branch implements AutoCloseable {
    static final String GATE = "transfers";
    static final int TELLERS = 2;

    /** Stands for the network between real services, which loopback lacks. */
    static final long TRANSIT_MILLIS = 3;

    private static final long IDLE_MILLIS = 15;
    private static final int LARGEST_TRANSFER = 100;

    private final String name;
    private final AccountFiles accountFiles;
    private final Gate gate;
    private final ServerSocket counter;

    Branch(String name, AccountFiles accountFiles, Gate gate) throws IOException {
        this.name = name;
        this.accountFiles = accountFiles;
        this.gate = gate;
        this.counter = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    void start() throws IOException {
        accountFiles.open(name);
        spawn("counter", this::takeCredits);
        accountFiles.announce(name, counter.getLocalPort());
        for (int teller = 1; teller <= TELLERS; teller++) {
            spawn("teller-" + teller, this::makeTransfers);
        }
    }

    @Override
    public void close() throws IOException {
        counter.close();
    }

    private void makeTransfers() throws IOException, InterruptedException {
        Random random = ThreadLocalRandom.current();
        while (!counter.isClosed()) {
            List<Integer> others = accountFiles.ports().stream()
                    .filter(port -> port != counter.getLocalPort())
                    .toList();
            if (!others.isEmpty()) {
                try (Pass pass = gate.enter()) {
                    transfer(pass, others.get(random.nextInt(others.size())), 1 + random.nextInt(LARGEST_TRANSFER));
                }
            }
            Thread.sleep(random.nextLong(2 * IDLE_MILLIS));
        }
    }

    private void transfer(Pass pass, int port, long amount) throws IOException, InterruptedException {
        int account = anyAccount();
        if (accountFiles.add(name, account, -amount)) {
            Thread.sleep(TRANSIT_MILLIS);
            if (!requestCredit(port, pass.header().orElse(""), amount)) {
                accountFiles.add(name, account, amount);
            }
        }
    }

    /** False if the other branch has gone. This bank keeps no journal, so killing a branch can unbalance it. */
    private static boolean requestCredit(int port, String header, long amount) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            DataOutputStream request = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
            request.writeUTF(header);
            request.writeLong(amount);
            request.flush();
            return socket.getInputStream().read() == 1;
        } catch (IOException e) {
            return false;
        }
    }

    /** A thread for each call, since one that waits at the gate must not hold up one that may pass. */
    private void takeCredits() throws IOException {
        while (!counter.isClosed()) {
            Socket socket = counter.accept();
            spawn("credit", () -> credit(socket));
        }
    }

    private void credit(Socket socket) throws IOException {
        try (socket) {
            DataInputStream request = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            String header = request.readUTF();
            long amount = request.readLong();
            try (Pass pass = gate.enter(header)) {
                socket.getOutputStream().write(accountFiles.add(name, anyAccount(), amount) ? 1 : 0);
            }
        }
    }

    private static int anyAccount() {
        return ThreadLocalRandom.current().nextInt(AccountFiles.ACCOUNTS_PER_BRANCH);
    }

    private void spawn(String threadName, Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException | InterruptedException | GateClosedException e) {
                        if (!counter.isClosed()) {
                            System.err.println(threadName + " stopped: " + e);
                        }
                    }
                },
                threadName);
        thread.setDaemon(true);
        thread.start();
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }
}
