package io.fleetpoint.jdbc.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/**
 * Clears pools that cannot be evicted, through JDBC alone: it borrows and aborts dead connections until it is given a
 * live one. A live one is never aborted, since some pools would go on lending it.
 */
public final class DeadConnectionEvictor extends Thread {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int MAX_CONNECTIONS = 1000;
    private static final int MAX_FAILED_BORROWS = 10;
    private static final String BAD_LOGIN = "28";

    private final DataSource pool;
    private final long deadline;

    private DeadConnectionEvictor(DataSource pool, long deadline) {
        super("fleetpoint-jdbc-evict");
        this.pool = pool;
        this.deadline = deadline;
        setDaemon(true);
    }

    /** This thread borrows before the gate opens, so woven code must not send it through the gate. */
    public static boolean isCurrentThread() {
        return currentThread() instanceof DeadConnectionEvictor;
    }

    /** A pool may block for as long as its database is away, which the release must not wait for. */
    static void drop(List<DataSource> pools) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        List<DeadConnectionEvictor> threads = pools.stream()
                .map(pool -> new DeadConnectionEvictor(pool, deadline))
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
    }

    @Override
    public void run() {
        int failuresLeft = ConnectionPools.maximumSize(pool).orElse(MAX_FAILED_BORROWS);
        for (int tried = 0; tried < MAX_CONNECTIONS && System.nanoTime() - deadline < 0; tried++) {
            try {
                if (givesALiveOne()) {
                    return;
                }
            } catch (SQLException e) {
                if (--failuresLeft == 0 || String.valueOf(e.getSQLState()).startsWith(BAD_LOGIN)) {
                    return;
                }
            }
        }
    }

    private boolean givesALiveOne() throws SQLException {
        Connection connection = pool.getConnection();
        try (connection) {
            if (connection.isValid(1)) {
                return true;
            }
            connection.abort(Runnable::run);
        } catch (SQLException asADeadOneMay) {
            // The pool has seen the failure too.
        }
        return false;
    }
}
