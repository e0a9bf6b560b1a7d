package io.fleetpoint.system.programs;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Endless work in each style of using a gate. A style writes its own ledger, and only from inside the gate. */
final class Load {
    private final Gate gate;
    private final String worker;

    Load(Gate gate, String worker) {
        this.gate = gate;
        this.worker = worker;
    }

    void enter() throws IOException {
        OutputStream ledger = open("enter");
        repeat("enter", () -> {
            try (Pass unused = gate.enter()) {
                work(ledger);
            }
        });
    }

    /** One pass for ever, so only its checkpoints let a pause through. */
    void poll() throws IOException {
        OutputStream ledger = open("poll");
        Daemon.start("poll", () -> {
            try (Pass pass = gate.enter()) {
                while (true) {
                    work(ledger);
                    pass.poll();
                    write(ledger);
                    pass.safeRegion(Load::dawdle);
                }
            }
        });
    }

    /** Each pass is taken on one thread, and used and closed on another. */
    void async() throws IOException {
        OutputStream ledger = open("async");
        var admitted = new LinkedBlockingQueue<Pass>();
        Semaphore inFlight = new Semaphore(2);
        repeat("async-entering", () -> {
            inFlight.acquire();
            var unused = gate.enterAsync().thenAccept(admitted::add);
        });
        repeat("async-working", () -> {
            try (Pass unused = admitted.take()) {
                work(ledger);
            }
            inFlight.release();
        });
    }

    /** A new virtual thread for each piece of work. By reflection, since this compiles for Java 17. */
    void virtual() throws Exception {
        OutputStream ledger = open("virtual");
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Semaphore inFlight = new Semaphore(WorkerMain.VIRTUAL_THREADS);
        repeat("virtual-starter", () -> {
            inFlight.acquire();
            dawdle();
            threads.execute(Daemon.runnable(() -> {
                try (Pass pass = gate.enter()) {
                    work(ledger);
                    pass.poll();
                    work(ledger);
                }
                inFlight.release();
            }));
        });
    }

    /** Answers one other worker's calls. */
    void serve(int port) throws IOException {
        OutputStream ledger = open("serve");
        gate.acceptCalls();
        ServerSocket server = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        Daemon.start("serve", () -> {
            try (server;
                    Socket caller = server.accept()) {
                caller.setTcpNoDelay(true);
                DataInputStream calls = new DataInputStream(caller.getInputStream());
                while (true) {
                    try (Pass unused = gate.enter(calls.readUTF())) {
                        work(ledger);
                    }
                    caller.getOutputStream().write(1);
                }
            }
        });
    }

    /** Calls another worker from inside a pass, which can drain only if that worker lets the call in. */
    void call(int port) throws IOException {
        OutputStream ledger = open("call");
        Socket callee = new Socket(InetAddress.getLoopbackAddress(), port);
        callee.setTcpNoDelay(true);
        repeat("call", () -> {
            try (Pass pass = gate.enter()) {
                work(ledger);
                new DataOutputStream(callee.getOutputStream())
                        .writeUTF(pass.header().orElseThrow());
                new DataInputStream(callee.getInputStream()).readByte();
                write(ledger);
            }
        });
    }

    private OutputStream open(String style) throws IOException {
        return new FileOutputStream(worker + "." + style + ".ledger", true);
    }

    private static void repeat(String thread, Daemon.Body step) {
        Daemon.start(thread, () -> {
            while (true) {
                step.run();
            }
        });
    }

    /** Writes at both ends, so that work which is let in and work which is not waited for both show. */
    private static void work(OutputStream ledger) throws IOException {
        write(ledger);
        dawdle();
        write(ledger);
    }

    private static void write(OutputStream ledger) throws IOException {
        ledger.write(ByteBuffer.allocate(Long.BYTES).putLong(System.nanoTime()).array());
    }

    /** Mostly brief, and now and then longer than a coordinator takes to commit and answer. */
    private static void dawdle() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        LockSupport.parkNanos(random.nextLong(random.nextInt(50) == 0 ? 25_000_000 : 2_000_000));
    }
}
