package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.jdbc.GatedDataSource;
import io.fleetpoint.jdbc.support.ConnectionGate;
import io.fleetpoint.jdbc.support.ConnectionPools;
import io.fleetpoint.jdbc.support.Reflection;
import io.fleetpoint.jdbc.support.TransactionManagers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Gates each data source bean, and notes the JTA transaction managers that may commit for it. */
final class DataSourceGating implements BeanPostProcessor {
    private static final String TRANSACTION_AWARE =
            "org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy";
    private static final String JTA = "org.springframework.transaction.jta.JtaTransactionManager";
    private static final String JTA_UNSEEN =
            "JTA commits cannot be gated: give JtaTransactionManager a TransactionManager";

    private final ConfigurableListableBeanFactory beans;
    private final List<String> excluded;
    private final List<ConnectionGate> made = new CopyOnWriteArrayList<>();
    private final DirectPoolUsers users;
    private volatile boolean jtaIsUnseen;

    DataSourceGating(ConfigurableListableBeanFactory beans, List<String> excluded) {
        this.beans = beans;
        this.excluded = excluded;
        users = new DirectPoolUsers(beans.getBeanClassLoader());
    }

    /** The gates that have this data source's pools behind them, even if it is itself ungated. */
    List<ConnectionGate> gatesOver(DataSource source) {
        List<DataSource> pools = ConnectionPools.behind(List.of(source));
        return made.stream()
                .filter(gate -> gate.pools().stream().anyMatch(pools::contains))
                .toList();
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        noteTransactionManager(bean);
        users.addIfUser(bean, name);
        if (!(bean instanceof DataSource source)
                || bean instanceof GatedDataSource
                || ScopedProxyUtils.isScopedTarget(name)) {
            return bean;
        }
        if (excluded.contains(name)) {
            users.exclude(source);
            return bean;
        }
        ConnectionGate gate = declare(source, name);
        users.addSources(gate.pools(), gate);
        // A transaction manager takes the target out of such a proxy, so the gate has to be on the target.
        if (Reflection.isA(source, TRANSACTION_AWARE)
                && Reflection.call(source, "getTargetDataSource") instanceof DataSource target) {
            Reflection.call(
                    source,
                    "setTargetDataSource",
                    BorrowInterceptor.gateTarget(target, gate, beans.getBeanClassLoader()));
            if (!(target instanceof Advised)) {
                users.addSources(List.of(target), gate);
            }
            return source;
        }
        users.addSources(List.of(source), gate);
        return BorrowInterceptor.gated(source, gate, beans.getBeanClassLoader());
    }

    private ConnectionGate declare(DataSource source, String beanName) {
        String name = "jdbc:"
                + AgentProperties.asName(ConnectionPools.hikariName(source).orElse(beanName));
        ConnectionGate gate = new ConnectionGate(beans.getBean(WiredGates.class).declare(name), () -> List.of(source));
        made.add(gate);
        if (jtaIsUnseen) {
            gate.gate().incomplete(JTA_UNSEEN);
        }
        // A closed agent refuses connections, so it must outlive whatever uses the pool at shutdown.
        for (String agent : beans.getBeanNamesForType(Fleetpoint.class, false, false)) {
            beans.registerDependentBean(agent, beanName);
        }
        return gate;
    }

    private void noteTransactionManager(Object bean) {
        TransactionManagers.add(bean);
        if (Reflection.isA(bean, JTA)) {
            Object manager = Reflection.call(bean, "getTransactionManager");
            TransactionManagers.add(manager);
            if (manager == null) {
                jtaIsUnseen = true;
                made.forEach(gate -> gate.gate().incomplete(JTA_UNSEEN));
            }
        }
    }
}
