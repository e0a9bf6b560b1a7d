package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.jdbc.GatedDataSource;
import io.fleetpoint.jdbc.internal.Hikari;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Gates each data source bean. The bean keeps its class, since applications inject pools by theirs. */
final class DataSourceGating implements BeanPostProcessor {
    private static final ThreadLocal<Boolean> PROBING = ThreadLocal.withInitial(() -> false);

    private final ConfigurableListableBeanFactory beans;
    private final List<String> excluded;

    DataSourceGating(ConfigurableListableBeanFactory beans, List<String> excluded) {
        this.beans = beans;
        this.excluded = excluded;
    }

    /** Runs a health check whose connections pass no gate, through however many wrappers it borrows them. */
    static <T> T outsideGates(Supplier<T> probe) {
        PROBING.set(true);
        try {
            return probe.get();
        } finally {
            PROBING.remove();
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof DataSource pool)
                || bean instanceof GatedDataSource
                || excluded.contains(name)
                || ScopedProxyUtils.isScopedTarget(name)) {
            return bean;
        }
        WiredGates gates = beans.getBean(WiredGates.class);
        String poolName = AgentProperties.asName(Hikari.poolName(pool).orElse(name));
        gates.declare("jdbc:" + poolName);
        DataSource gated = GatedDataSource.wrap(gates.agent(), poolName, pool);
        // A closed agent refuses connections, so it must outlive whatever uses the pool at shutdown.
        for (String agent : beans.getBeanNamesForType(Fleetpoint.class, false, false)) {
            beans.registerDependentBean(agent, name);
        }
        ProxyFactory proxy = new ProxyFactory(pool);
        proxy.setProxyTargetClass(!Modifier.isFinal(pool.getClass().getModifiers()));
        proxy.addAdvice((MethodInterceptor) call -> {
            if (!call.getMethod().getName().equals("getConnection") || PROBING.get()) {
                return call.proceed();
            }
            Object[] login = call.getArguments();
            return switch (login.length) {
                case 0 -> gated.getConnection();
                case 2 -> gated.getConnection((String) login[0], (String) login[1]);
                default -> call.proceed();
            };
        });
        return proxy.getProxy(beans.getBeanClassLoader());
    }
}
