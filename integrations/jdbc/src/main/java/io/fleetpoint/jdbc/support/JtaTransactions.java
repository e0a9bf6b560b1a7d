package io.fleetpoint.jdbc.support;

import io.fleetpoint.agent.Pass;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps each JTA transaction that has used a gate's connections inside it, since the commit follows their close. */
final class JtaTransactions {
    /** JTA's statuses COMMITTED, ROLLEDBACK and NO_TRANSACTION. */
    private static final Set<Integer> OVER = Set.of(3, 4, 6);

    private final Map<Object, GatedTransaction> inside = new ConcurrentHashMap<>();
    private final CompletionPoller poller;

    JtaTransactions(CompletionPoller poller) {
        this.poller = poller;
    }

    /** A pass for a thread whose transaction is inside already, perhaps from another thread, and must not wait. */
    @Nullable
    Pass rejoin() {
        if (inside.isEmpty()) {
            return null;
        }
        for (Object transaction : TransactionManagers.current()) {
            GatedTransaction known = inside.get(transaction);
            Pass pass = known == null ? null : attach(known.pass);
            if (pass != null) {
                return pass;
            }
        }
        return null;
    }

    void keepInside(Pass connectionPass) {
        for (Object transaction : TransactionManagers.current()) {
            Pass pass = inside.containsKey(transaction) || isOver(transaction) ? null : attach(connectionPass);
            if (pass == null) {
                continue;
            }
            GatedTransaction added = new GatedTransaction(transaction, pass);
            if (inside.putIfAbsent(transaction, added) == null) {
                added.awaitCompletion();
            } else {
                pass.close();
            }
        }
    }

    private static @Nullable Pass attach(Pass pass) {
        try {
            return pass.attach();
        } catch (IllegalStateException closed) {
            return null;
        }
    }

    private static boolean isOver(Object transaction) {
        try {
            return Reflection.call(transaction, "getStatus") instanceof Integer status && OVER.contains(status);
        } catch (IllegalStateException unknown) {
            return false;
        }
    }

    private final class GatedTransaction extends CompletionPoller.Work {
        private final Object transaction;
        private final Pass pass;

        GatedTransaction(Object transaction, Pass pass) {
            this.transaction = transaction;
            this.pass = pass;
        }

        void awaitCompletion() {
            try {
                Class<?> type = Reflection.method(transaction.getClass(), "registerSynchronization", 1)
                        .orElseThrow(IllegalStateException::new)
                        .getParameterTypes()[0];
                Reflection.call(transaction, "registerSynchronization", synchronization(type));
            } catch (IllegalStateException tooLate) {
                // It is marked for rollback, or its commit has begun: that is when Hibernate flushes.
                poller.add(this);
                poller.pollOften();
            }
        }

        private Object synchronization(Class<?> type) {
            return Proxy.newProxyInstance(
                    type.getClassLoader(),
                    new Class<?>[] {type},
                    (proxy, method, arguments) -> switch (method.getName()) {
                        case "equals" -> proxy == arguments[0];
                        case "hashCode" -> System.identityHashCode(proxy);
                        case "toString" -> "Fleetpoint's " + pass;
                        case "afterCompletion" -> {
                            end();
                            yield null;
                        }
                        default -> null;
                    });
        }

        @Override
        void endIfOver() {
            if (isOver(transaction)) {
                end();
            }
        }

        private void end() {
            inside.remove(transaction, this);
            poller.remove(this);
            pass.close();
        }
    }
}
