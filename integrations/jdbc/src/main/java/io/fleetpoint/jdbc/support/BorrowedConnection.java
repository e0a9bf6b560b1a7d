package io.fleetpoint.jdbc.support;

import io.fleetpoint.agent.Pass;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/** A borrowed connection, and the pass that keeps it inside its gate until it closes. */
public final class BorrowedConnection extends CompletionPoller.Work {
    private final Pass pass;
    private final Object connection;
    private final CompletionPoller poller;
    private final JtaTransactions transactions;
    private final Consumer<BorrowedConnection> onEnd;
    private volatile boolean closing;

    BorrowedConnection(
            Pass pass,
            Object connection,
            CompletionPoller poller,
            JtaTransactions transactions,
            Consumer<BorrowedConnection> onEnd) {
        this.pass = pass;
        this.connection = connection;
        this.poller = poller;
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
        poller.remove(this);
        onEnd.accept(this);
    }

    @Override
    void endIfOver() {
        try {
            // A pool may say that a connection is closed before it has rolled it back or committed it.
            if (connection instanceof Connection jdbc && jdbc.isClosed() && !closing) {
                end();
            }
        } catch (SQLException | RuntimeException | LinkageError unknown) {
            // It may still be in use, so it stays inside.
        }
    }
}
