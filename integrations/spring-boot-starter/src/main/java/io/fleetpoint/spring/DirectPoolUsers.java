package io.fleetpoint.spring;

import io.fleetpoint.jdbc.support.ConnectionGate;
import io.fleetpoint.jdbc.support.Reflection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Finds the beans that were given a pool itself instead of its gated bean, whichever of the two is made first. */
final class DirectPoolUsers {
    private static final String TRANSACTION_MANAGER =
            "org.springframework.jdbc.datasource.DataSourceTransactionManager";
    private static final String TEMPLATE = "org.springframework.jdbc.support.JdbcAccessor";
    private static final String JPA = "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean";

    private final IdentityHashMap<DataSource, ConnectionGate> gates = new IdentityHashMap<>();
    private final Set<DataSource> excluded = Collections.newSetFromMap(new IdentityHashMap<>());

    /** With their names. Weak, since a prototype may be among them. */
    private final Map<Object, String> users = new WeakHashMap<>();

    private final @Nullable ClassLoader loader;

    DirectPoolUsers(@Nullable ClassLoader loader) {
        this.loader = loader;
    }

    /** An excluded bean may be used directly, even if a gated one wraps it. */
    synchronized void exclude(DataSource source) {
        excluded.add(source);
    }

    synchronized void addSources(List<DataSource> ungated, ConnectionGate gate) {
        ungated.stream()
                .filter(source -> !excluded.contains(source))
                .forEach(source -> gates.putIfAbsent(source, gate));
        users.forEach(this::gate);
    }

    void addIfUser(Object bean, String name) {
        if (Reflection.isA(bean, TRANSACTION_MANAGER, TEMPLATE, JPA)) {
            synchronized (this) {
                users.put(bean, name);
                gate(bean, name);
            }
        }
    }

    private void gate(Object user, String name) {
        if (!(Reflection.call(user, "getDataSource") instanceof DataSource source)) {
            return;
        }
        ConnectionGate gate = gates.get(source);
        if (gate == null) {
            return;
        }
        if (Reflection.isA(user, JPA)) {
            // The provider has its own reference by now.
            gate.gate().incomplete("the bean " + name + " uses the pool directly: give it the DataSource bean");
        } else {
            Reflection.call(user, "setDataSource", BorrowInterceptor.gated(source, gate, loader));
        }
    }
}
