package io.fleetpoint.integrations.pools;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.jdbc.GatedDataSource;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.DriverManager;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** An application with every kind of data source. {@code /SOURCE/STEP} runs one of the {@link Steps} on one. */
public final class Worker {
    private Worker() {}

    @EnableAutoConfiguration
    static class Application {}

    /** Takes a port, and {@code library}, {@code starter} or {@code weaver}. */
    public static void main(String[] arguments) throws Exception {
        DriverManager.registerDriver(new Database());
        Map<String, DataSource> raw = Sources.all();
        boolean library = arguments[1].equals("library");
        ApplicationContext context = library ? null : boot(raw);
        Map<String, DataSource> sources = library ? Library.wrap(raw) : context.getBeansOfType(DataSource.class);
        Steps steps = new Steps(context, raw);
        HttpServer server = HttpServer.create(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])), 0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> {
            String[] path = exchange.getRequestURI().getPath().split("/", -1);
            StringWriter answer = new StringWriter();
            int status = 200;
            try {
                answer.append(String.valueOf(steps.run(path[2], path[1], sources.get(path[1]))));
            } catch (Throwable failure) {
                status = 500;
                failure.printStackTrace(new PrintWriter(answer));
            }
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(answer.toString().getBytes(UTF_8));
            exchange.close();
        });
        server.start();
    }

    private static ApplicationContext boot(Map<String, DataSource> sources) {
        SpringApplication application = new SpringApplication(Application.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.addInitializers((ApplicationContextInitializer<GenericApplicationContext>) context ->
                sources.forEach((name, source) -> context.registerBean(name, DataSource.class, () -> source)));
        // Each has the pool itself. One is made before the pool's bean, and one after it.
        var early = new JdbcTransactionManager(sources.get("transactionAware"));
        var late = new JdbcTransactionManager(sources.get("hikari"));
        application.addInitializers((ApplicationContextInitializer<GenericApplicationContext>) context -> {
            context.registerBean("transactionAwareManager", JdbcTransactionManager.class, () -> early);
            context.getBeanDefinition("transactionAware").setDependsOn("transactionAwareManager");
            context.registerBean("hikariManager", JdbcTransactionManager.class, () -> late);
        });
        return application.run();
    }

    /** A class of its own, since under the weaver the application has nothing of Fleetpoint's. */
    private static final class Library {
        static Map<String, DataSource> wrap(Map<String, DataSource> raw) {
            Fleetpoint agent = Fleetpoint.builder().start();
            Map<String, DataSource> gated = new HashMap<>(raw);
            gated.replaceAll((name, source) -> GatedDataSource.wrap(agent, name, source));
            return gated;
        }
    }
}
