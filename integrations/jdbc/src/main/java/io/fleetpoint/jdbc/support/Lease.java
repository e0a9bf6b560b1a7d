package io.fleetpoint.jdbc.support;

import io.fleetpoint.agent.Pass;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/** One borrowed connection's stay inside its gate. */
public final class Lease extends Watch.Work {
    private final Pass pass;
    private final Object connection;
    private final Watch watch;
    private final Transactions transactions;
    private final Consumer<Lease> onEnd;
    private volatile boolean closing;

    Lease(Pass pass, Object connection, Watch watch, Transactions transactions, Consumer<Lease> onEnd) {
        this.pass = pass;
        this.connection = connection;
        this.watch = watch;
        this.transactions = transactions;
        this.onEnd = onEnd;
    }

    /** Call it before the connection closes, since it may have joined a transaction that began after the borrow. */
    public void closing() {
        closing = true;
        transactions.keepInside(pass);
    }

    public void end() {
        pass.close();
        watch.remove(this);
        onEnd.accept(this);
    }

    @Override
    void endIfOver() {
        try {
            // A pool may say that a connection is closed before it has rolled it back or committed it.
            if (connection instanceof Connection borrowed && borrowed.isClosed() && !closing) {
                end();
            }
        } catch (SQLException | RuntimeException | LinkageError unknown) {
            // It may still be in use, so it stays inside.
        }
    }
}
