package io.fleetpoint.jdbc.internal;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Ties a pass to a connection. Statements and metadata are wrapped too, so that their {@code getConnection()} leads
 * back to the connection that closes the pass. Result sets are not: that would tax every column that is read.
 */
public final class Connections {
    private static final String UNABLE_TO_CONNECT = "08001";

    /** A wrapper keeps the driver's own interfaces, to which applications cast. */
    private static final ClassValue<Class<?>[]> INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            Set<Class<?>> found = new LinkedHashSet<>();
            collectInterfaces(type, found);
            return found.toArray(Class<?>[]::new);
        }
    };

    private Connections() {}

    /** Enters the gate, and refuses as JDBC's callers expect. */
    public static Pass enter(Gate gate) throws SQLException {
        try {
            return gate.enter();
        } catch (GateClosedException refused) {
            throw new SQLTransientConnectionException(refused.getMessage(), UNABLE_TO_CONNECT, refused);
        }
    }

    /** The same connection, which closes the pass after itself. */
    public static Connection closing(Pass pass, Connection connection) {
        return (Connection) new Wrapper(connection, pass, null).proxy();
    }

    private static void collectInterfaces(Class<?> type, Set<Class<?>> found) {
        if (type.isInterface()
                && Modifier.isPublic(type.getModifiers())
                && !type.isSealed()
                && type.getModule().isExported(type.getPackageName())) {
            found.add(type);
            return;
        }
        for (Class<?> implemented : type.getInterfaces()) {
            collectInterfaces(implemented, found);
        }
        if (type.getSuperclass() != null) {
            collectInterfaces(type.getSuperclass(), found);
        }
    }

    /** Stands for a connection, or, if it has an owner, for something that the owner made. */
    private record Wrapper(
            Object target, Pass pass, @Nullable Object owner) implements InvocationHandler {
        Object proxy() {
            return Proxy.newProxyInstance(target.getClass().getClassLoader(), INTERFACES.get(target.getClass()), this);
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            return switch (method.getName()) {
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> System.identityHashCode(proxy);
                case "unwrap" ->
                    arguments != null && arguments[0] instanceof Class<?> type && type.isInstance(proxy)
                            ? proxy
                            : forward(method, arguments);
                default -> owner == null ? onConnection(proxy, method, arguments) : onOwned(method, arguments);
            };
        }

        private @Nullable Object onConnection(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (method.getName().equals("close") && arguments == null) {
                try (pass) {
                    return forward(method, null);
                }
            }
            Object result = forward(method, arguments);
            if (method.getName().equals("abort") && ((Connection) target).isClosed()) {
                pass.close();
            }
            return (result instanceof Statement || result instanceof DatabaseMetaData)
                            && method.getDeclaringClass() == Connection.class
                    ? new Wrapper(result, pass, proxy).proxy()
                    : result;
        }

        private @Nullable Object onOwned(Method method, Object[] arguments) throws Throwable {
            Object result = forward(method, arguments);
            return method.getReturnType() == Connection.class ? owner : result;
        }

        private @Nullable Object forward(Method method, Object @Nullable [] arguments) throws Throwable {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        }
    }
}
