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

/** Endless work in each style of using a gate. A style writes its own work log, and only from inside the gate. */
final class GatedWork {
    private final Gate gate;
    private final String worker;

    GatedWork(Gate gate, String worker) {
        this.gate = gate;
        this.worker = worker;
    }

    void enter() throws IOException {
        OutputStream workLog = open("enter");
        repeat("enter", () -> {
            try (Pass unused = gate.enter()) {
                work(workLog);
            }
        });
    }

    /** One pass for ever, so only its checkpoints let a pause through. */
    void poll() throws IOException {
        OutputStream workLog = open("poll");
        DaemonThreads.start("poll", () -> {
            try (Pass pass = gate.enter()) {
                while (true) {
                    work(workLog);
                    pass.poll();
                    write(workLog);
                    pass.safeRegion(GatedWork::dawdle);
                }
            }
        });
    }

    /** Each pass is taken on one thread, and used and closed on another. */
    void async() throws IOException {
        OutputStream workLog = open("async");
        var admitted = new LinkedBlockingQueue<Pass>();
        Semaphore inFlight = new Semaphore(2);
        repeat("async-entering", () -> {
            inFlight.acquire();
            var unused = gate.enterAsync().thenAccept(admitted::add);
        });
        repeat("async-working", () -> {
            try (Pass unused = admitted.take()) {
                work(workLog);
            }
            inFlight.release();
        });
    }

    /** A new virtual thread for each piece of work. By reflection, since this compiles for Java 17. */
    void virtual() throws Exception {
        OutputStream workLog = open("virtual");
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Semaphore inFlight = new Semaphore(WorkerMain.VIRTUAL_THREADS);
        repeat("virtual-starter", () -> {
            inFlight.acquire();
            dawdle();
            threads.execute(DaemonThreads.runnable(() -> {
                try (Pass pass = gate.enter()) {
                    work(workLog);
                    pass.poll();
                    work(workLog);
                }
                inFlight.release();
            }));
        });
    }

    /** Answers one other worker's calls. */
    void serve(int port) throws IOException {
        OutputStream workLog = open("serve");
        gate.acceptCalls();
        ServerSocket server = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        DaemonThreads.start("serve", () -> {
            try (server;
                    Socket caller = server.accept()) {
                caller.setTcpNoDelay(true);
                DataInputStream calls = new DataInputStream(caller.getInputStream());
                while (true) {
                    try (Pass unused = gate.enter(calls.readUTF())) {
                        work(workLog);
                    }
                    caller.getOutputStream().write(1);
                }
            }
        });
    }

    /** Calls another worker from inside a pass, which can drain only if that worker lets the call in. */
    void call(int port) throws IOException {
        OutputStream workLog = open("call");
        Socket callee = new Socket(InetAddress.getLoopbackAddress(), port);
        callee.setTcpNoDelay(true);
        repeat("call", () -> {
            try (Pass pass = gate.enter()) {
                work(workLog);
                new DataOutputStream(callee.getOutputStream())
                        .writeUTF(pass.header().orElseThrow());
                new DataInputStream(callee.getInputStream()).readByte();
                write(workLog);
            }
        });
    }

    private OutputStream open(String style) throws IOException {
        return new FileOutputStream(worker + "." + style + ".worklog", true);
    }

    private static void repeat(String thread, DaemonThreads.Body step) {
        DaemonThreads.start(thread, () -> {
            while (true) {
                step.run();
            }
        });
    }

    /** Writes at both ends, so that work which is let in and work which is not waited for both show. */
    private static void work(OutputStream workLog) throws IOException {
        write(workLog);
        dawdle();
        write(workLog);
    }

    private static void write(OutputStream workLog) throws IOException {
        workLog.write(ByteBuffer.allocate(Long.BYTES).putLong(System.nanoTime()).array());
    }

    /** Mostly brief, and now and then longer than a coordinator takes to commit and answer. */
    private static void dawdle() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        LockSupport.parkNanos(random.nextLong(random.nextInt(50) == 0 ? 25_000_000 : 2_000_000));
    }
}
