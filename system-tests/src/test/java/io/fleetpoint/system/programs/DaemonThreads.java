package io.fleetpoint.system.programs;

import io.fleetpoint.agent.GateClosedException;

/** Background threads whose failures show on standard error. */
final class DaemonThreads {
    interface Body {
        void run() throws Exception;
    }

    private DaemonThreads() {}

    static Thread start(String name, Body body) {
        Thread thread = new Thread(runnable(body), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Runnable runnable(Body body) {
        return () -> {
            try {
                body.run();
            } catch (GateClosedException exiting) {
                System.out.println("refused");
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
