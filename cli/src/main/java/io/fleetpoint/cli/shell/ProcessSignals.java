package io.fleetpoint.cli.shell;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;

/**
 * This process's signals. A shutdown hook would not learn which one came, so this uses {@code sun.misc.Signal},
 * which the JDK keeps for that purpose; by reflection, since naming it draws a warning that cannot be suppressed.
 */
final class ProcessSignals implements Signals {
    @Override
    public void divert(Consumer<String> handler) {
        for (String name : List.of("INT", "TERM", "HUP")) {
            divert(name, () -> handler.accept(name));
        }
    }

    private static void divert(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(
                    ProcessSignals.class.getClassLoader(), new Class<?>[] {handler}, (self, method, args) -> {
                        if (method.getDeclaringClass() == Object.class) {
                            return method.invoke(action, args);
                        }
                        action.run();
                        return null;
                    });
            Method handle = signal.getMethod("handle", signal, handler);
            handle.invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
        } catch (InvocationTargetException e) {
            // The platform has no such signal, or -Xrs left it to the operating system.
        } catch (ReflectiveOperationException e) {
            throw new Failure("this Java runtime cannot handle signals; it needs the module jdk.unsupported");
        }
    }
}
