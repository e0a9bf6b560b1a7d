package io.fleetpoint.spring;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.util.ClassUtils;

/** Gates the tasks that are given straight to a scheduler bean, or says that it cannot. */
final class SchedulerBeanGating implements BeanPostProcessor {
    /** Spring's own, for WebSocket heartbeats. Holding those would drop the connections. */
    private static final Set<String> HEARTBEATS = Set.of("messageBrokerTaskScheduler", "defaultSockJsTaskScheduler");

    private final ConfigurableListableBeanFactory beans;
    private final ScheduledGating scheduled;
    private final List<String> excluded;

    SchedulerBeanGating(ConfigurableListableBeanFactory beans, ScheduledGating scheduled, List<String> excluded) {
        this.beans = beans;
        this.scheduled = scheduled;
        this.excluded = excluded;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (excluded.contains(name) || HEARTBEATS.contains(name)) {
            return bean;
        }
        if (bean instanceof TaskScheduler || bean instanceof ScheduledExecutorService) {
            Class<?> type = bean.getClass();
            // The JDK's classes are closed to a subclass proxy.
            boolean keepsClass =
                    !Modifier.isFinal(type.getModifiers()) && !type.getModule().isNamed();
            if (keepsClass || isDeclaredAsInterface(name)) {
                ProxyFactory proxy = new ProxyFactory(bean);
                proxy.setProxyTargetClass(keepsClass);
                proxy.addAdvice(scheduled.advice());
                if (bean instanceof Executor executor) {
                    beans.getBeanProvider(ExecutorGating.class)
                            .ifAvailable(executors -> proxy.addAdvice(executors.adviceFor(executor, name)));
                }
                return proxy.getProxy(beans.getBeanClassLoader());
            }
            scheduled.incomplete("the scheduler bean " + name
                    + " is not gated: declare it by its interface, or list it in fleetpoint.scheduled.exclude");
        } else if (isQuartz(bean)) {
            scheduled.incomplete("the Quartz scheduler " + name
                    + " is not gated: enter the gate in its jobs, and list it in fleetpoint.scheduled.exclude");
        }
        return bean;
    }

    private boolean isDeclaredAsInterface(String name) {
        return beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
                && definition.getResolvedFactoryMethod() != null
                && definition.getResolvedFactoryMethod().getReturnType().isInterface();
    }

    private static boolean isQuartz(Object bean) {
        return bean.getClass().getName().equals("org.springframework.scheduling.quartz.SchedulerFactoryBean")
                || ClassUtils.getAllInterfacesAsSet(bean).stream()
                        .anyMatch(type -> type.getName().equals("org.quartz.Scheduler"));
    }
}
