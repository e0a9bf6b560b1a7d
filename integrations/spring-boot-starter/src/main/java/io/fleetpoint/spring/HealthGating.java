package io.fleetpoint.spring;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Pass;
import io.fleetpoint.jdbc.support.ConnectionGate;
import io.fleetpoint.jdbc.support.HealthCheckRun;
import io.fleetpoint.jdbc.support.Reflection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/**
 * Runs every health indicator as a {@link HealthCheckRun}, so that none waits at a jdbc gate. It names Boot's types in
 * strings, because Boot 4 has moved them.
 */
final class HealthGating implements BeanPostProcessor {
    private static final String BOOT_3 = "org.springframework.boot.actuate.health.";
    private static final String BOOT_4 = "org.springframework.boot.health.";

    private final DataSourceGating dataSources;

    /** By the indicator's path. Soft, since a composite may name its parts anew. */
    private final Map<String, Object> lastAnswers = new ConcurrentReferenceHashMap<>();

    HealthGating(DataSourceGating dataSources) {
        this.dataSources = dataSources;
    }

    /** The application's own indicators are replaced only in the registry, since it may inject them by class. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (Reflection.isA(bean, BOOT_3 + "HealthContributorRegistry", BOOT_4 + "registry.HealthContributorRegistry")) {
            wrappedParts(bean, "").forEach((part, wrapped) -> {
                Reflection.call(bean, "unregisterContributor", part);
                Reflection.call(bean, "registerContributor", part, wrapped);
            });
        }
        return name.equals("dbHealthContributor") ? wrap(bean, name) : bean;
    }

    private Map<String, Object> wrappedParts(Object composite, String path) {
        Map<String, Object> parts = new LinkedHashMap<>();
        for (Object entry : (Iterable<?>) composite) {
            boolean boot4 = entry instanceof Record;
            String name = (String) requireNonNull(Reflection.call(entry, boot4 ? "name" : "getName"));
            Object part = requireNonNull(Reflection.call(entry, boot4 ? "contributor" : "getContributor"));
            parts.put(name, wrap(part, path + "/" + name));
        }
        return parts;
    }

    private Object wrap(Object contributor, String path) {
        Class<?> composite = typeOf(contributor, "CompositeHealthContributor");
        if (composite != null) {
            Method fromMap = requireNonNull(ReflectionUtils.findMethod(composite, "fromMap", Map.class));
            return proxy(
                    composite,
                    contributor,
                    (proxy, method, arguments) -> Reflection.forward(
                            fromMap.invoke(null, wrappedParts(contributor, path)), method, arguments));
        }
        Class<?> indicator = typeOf(contributor, "HealthIndicator");
        return indicator == null
                ? contributor
                : proxy(
                        indicator,
                        contributor,
                        (proxy, method, arguments) -> check(contributor, path, method, arguments));
    }

    private @Nullable Object check(Object indicator, String path, Method method, Object @Nullable [] arguments)
            throws Throwable {
        List<Pass> passes = new ArrayList<>();
        HealthCheckRun check = HealthCheckRun.begin();
        Object health = null;
        try {
            // Boot checks a router's pools one by one, and so goes round the router's gate.
            if (Reflection.field(indicator, "dataSource") instanceof DataSource source
                    && !(source instanceof Advised)) {
                for (ConnectionGate gate : dataSources.gatesOver(source)) {
                    passes.add(gate.enter());
                }
            }
            health = Reflection.forward(indicator, method, arguments);
        } catch (Throwable failure) {
            if (!check.wasSkipped()) {
                throw failure;
            }
        } finally {
            check.end();
            passes.forEach(Pass::close);
        }
        if (check.wasSkipped()) {
            boolean withDetails = arguments == null || arguments[0].equals(true);
            return check.answer(method.getReturnType(), lastAnswers.get(path), withDetails);
        }
        if (health != null) {
            lastAnswers.put(path, health);
        }
        return health;
    }

    private static @Nullable Class<?> typeOf(Object contributor, String simpleName) {
        return Reflection.supertype(contributor, BOOT_3 + simpleName, BOOT_4 + "contributor." + simpleName);
    }

    private static Object proxy(Class<?> type, Object target, InvocationHandler handler) {
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? Reflection.forward(target, method, arguments)
                        : handler.invoke(proxy, method, arguments));
    }
}
