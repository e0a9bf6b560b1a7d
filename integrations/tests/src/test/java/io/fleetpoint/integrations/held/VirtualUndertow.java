package io.fleetpoint.integrations.held;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.Executor;
import org.springframework.boot.web.embedded.undertow.UndertowDeploymentInfoCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Spring Boot's switch leaves Undertow on platform threads. This uses reflection, since the tests are built without Undertow. */
public class VirtualUndertow {
    @Bean
    UndertowDeploymentInfoCustomizer virtualThreads() {
        InvocationHandler handler =
                (proxy, method, arguments) -> method.getName().equals("customize")
                        ? arguments[0]
                                .getClass()
                                .getMethod("setExecutor", Executor.class)
                                .invoke(arguments[0], new VirtualThreadTaskExecutor())
                        : method.invoke(this, arguments);
        Class<UndertowDeploymentInfoCustomizer> type = UndertowDeploymentInfoCustomizer.class;
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
