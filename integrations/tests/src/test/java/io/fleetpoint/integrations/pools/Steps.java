package io.fleetpoint.integrations.pools;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.zaxxer.hikari.HikariDataSource;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.apache.commons.dbcp2.DelegatingConnection;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionStatus;

/** What the worker can be told to do. Steps that belong together run on one thread, as an application's would. */
final class Steps {
    private static final int QUEUED = 6;

    private final ExecutorService oneThread = Executors.newSingleThreadExecutor();
    private final TransactionManager jta = com.arjuna.ats.jta.TransactionManager.transactionManager();
    private final List<Future<?>> queued = new ArrayList<>();
    private final AtomicInteger borrowed = new AtomicInteger();
    private final AtomicInteger mostBorrowed = new AtomicInteger();
    private final Semaphore flushed = new Semaphore(0);
    private final ApplicationContext context;
    private final Map<String, DataSource> ungated;
    private volatile AutoCloseable open;

    Steps(ApplicationContext context, Map<String, DataSource> ungated) {
        this.context = context;
        this.ungated = ungated;
    }

    Object run(String step, String name, DataSource source) throws Exception {
        return switch (step) {
            case "ping" -> "up";
            case "addresses" -> addresses(source);
            case "stop" -> done(Database::stop);
            case "start" -> done(Database::start);
            case "failedConnects" -> Database.failedConnects(name);
            case "expire" -> done(((HikariDataSource) ungated.get(name)).getHikariPoolMXBean()::softEvictConnections);
            case "health" -> health(name);
            case "queueNested" -> queue(QUEUED, () -> nested(source));
            case "queueSingle" -> queue(QUEUED, () -> single(source));
            case "mostBorrowed" -> mostBorrowed.getAndSet(0);
            case "queueOne" -> queue(1, () -> addresses(source));
            case "queueProbe" -> queue(1, () -> insert(source));
            case "join" -> join();
            case "close" -> oneThread.submit(() -> done(open)).get();
            case "insert" -> oneThread.submit(() -> insert(source)).get();
            default -> {
                open = oneThread.submit(() -> open(step, name, source)).get();
                yield "open";
            }
        };
    }

    private AutoCloseable open(String way, String name, DataSource source) throws Exception {
        return switch (way) {
            case "getConnection" -> source.getConnection();
            case "login" -> source.getConnection("", "");
            case "builder" -> source.createConnectionBuilder().user("").build();
            case "unwrapped" -> source.unwrap(DataSource.class).getConnection();
            case "xa" -> ((XADataSource) source).getXAConnection()::close;
            case "pooled" -> ((ConnectionPoolDataSource) source).getPooledConnection()::close;
            case "byClass" -> ((DruidDataSource) source).getConnection();
            case "withTimeout" -> ((DruidDataSource) source).getConnection(1000);
            case "direct" -> ((DruidDataSource) source).getConnectionDirect(1000);
            case "castToDruid" -> (DruidPooledConnection) source.getConnection();
            case "castToDbcp" -> (DelegatingConnection<?>) source.getConnection();
            case "driverManager" -> DriverManager.getConnection(Database.URL);
            case "async" ->
                ((org.apache.tomcat.jdbc.pool.DataSource) source)
                        .getConnectionAsync()
                        .get();
            case "resultSet" ->
                source.getConnection()
                        .createStatement()
                        .executeQuery("select 1")
                        .getStatement()
                        .getConnection();
            case "springTransaction" -> springTransaction(new JdbcTransactionManager(source), source);
            case "managerOfThePool" ->
                springTransaction(context.getBean(name + "Manager", JdbcTransactionManager.class), source);
            case "jta" -> {
                jta.begin();
                insert(source);
                yield jta::commit;
            }
            case "jtaMarkedForRollback" -> {
                jta.begin();
                insert(source);
                jta.setRollbackOnly();
                yield jta::rollback;
            }
            case "jtaLeftOpen" -> {
                jta.begin();
                source.getConnection();
                yield jta::commit;
            }
            case "jtaFlushedAtCommit" -> flushAtCommit(source);
            default -> throw new IllegalArgumentException(way);
        };
    }

    private AutoCloseable springTransaction(JdbcTransactionManager transactions, DataSource source) {
        JdbcTemplate database = new JdbcTemplate(source);
        Integer before = database.queryForObject("select count(*) from orders", Integer.class);
        TransactionStatus transaction = transactions.getTransaction(null);
        database.update("insert into orders values (1)");
        return () -> {
            transactions.rollback(transaction);
            if (!before.equals(database.queryForObject("select count(*) from orders", Integer.class))) {
                throw new AssertionError("the insert was outside its transaction");
            }
        };
    }

    /** The first borrow comes when the commit has begun, as Hibernate's does. The commit then waits. */
    private AutoCloseable flushAtCommit(DataSource source) {
        CompletableFuture<Object> inserted = new CompletableFuture<>();
        FutureTask<Object> transaction = new FutureTask<>(() -> {
            jta.begin();
            new TransactionSynchronizationRegistryImple().registerInterposedSynchronization(new Synchronization() {
                @Override
                public void beforeCompletion() {
                    inserted.complete(insert(source));
                    flushed.acquireUninterruptibly();
                }

                @Override
                public void afterCompletion(int status) {}
            });
            return done(jta::commit);
        });
        new Thread(transaction).start();
        inserted.join();
        return () -> {
            flushed.release();
            transaction.get();
        };
    }

    private static int insert(DataSource source) {
        return new JdbcTemplate(source).update("insert into orders values (1)");
    }

    /** Where the connections lead, with all of the pool's borrowed at once. */
    private static Set<String> addresses(DataSource source) throws SQLException {
        Set<String> addresses = new TreeSet<>();
        List<Connection> connections = new ArrayList<>();
        try {
            for (int i = 0; i < Sources.SIZE; i++) {
                connections.add(source.getConnection());
                connections.get(i).setReadOnly(true);
                addresses.add(address(connections.get(i)));
            }
        } finally {
            for (Connection connection : connections) {
                connection.close();
            }
        }
        return addresses;
    }

    private static String address(Connection connection) throws SQLException {
        try (Statement query = connection.createStatement();
                ResultSet row = query.executeQuery("select database()")) {
            row.next();
            return row.getString(1);
        }
    }

    private String single(DataSource source) throws Exception {
        try (Connection connection = source.getConnection()) {
            mostBorrowed.accumulateAndGet(borrowed.incrementAndGet(), Math::max);
            Thread.sleep(30); // The work, during which the others borrow.
            borrowed.decrementAndGet();
            return address(connection);
        }
    }

    private static String nested(DataSource source) throws Exception {
        try (Connection outer = source.getConnection()) {
            address(outer);
            Thread.sleep(30); // The work, during which the others take their first connections.
            try (Connection inner = source.getConnection()) {
                return address(inner);
            }
        }
    }

    /** Returns how many of the threads wait, once each waits or has ended. */
    private long queue(int count, Callable<?> work) throws InterruptedException {
        long waiting = 0;
        for (int i = 0; i < count; i++) {
            FutureTask<?> task = new FutureTask<>(work);
            Thread thread = new Thread(task);
            queued.add(task);
            thread.start();
            while (!task.isDone() && !waitsAtAGate(thread)) {
                Thread.sleep(1);
            }
            waiting += task.isDone() ? 0 : 1;
        }
        return waiting;
    }

    private static boolean waitsAtAGate(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 2
                && stack[0].getMethodName().equals("park")
                && List.of(stack).toString().contains("io.fleetpoint.agent.");
    }

    private int join() throws Exception {
        int failed = 0;
        for (Future<?> task : queued) {
            try {
                task.get();
            } catch (ExecutionException e) {
                e.printStackTrace();
                failed++;
            }
        }
        queued.clear();
        return failed;
    }

    /** By reflection, so that the worker runs on any version of Boot. */
    private Object health(String name) throws ReflectiveOperationException {
        Object endpoint = context.getBean("healthEndpoint");
        Object health = endpoint.getClass()
                .getMethod("healthForPath", String[].class)
                .invoke(endpoint, (Object) new String[] {"db", name});
        return health.getClass().getMethod("getStatus").invoke(health);
    }

    private static Object done(AutoCloseable step) throws Exception {
        step.close();
        return "done";
    }
}
