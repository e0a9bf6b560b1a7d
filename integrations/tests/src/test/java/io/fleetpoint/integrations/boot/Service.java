package io.fleetpoint.integrations.boot;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** An application that runs unchanged on every version of Spring Boot. Its arguments name further beans' classes. */
@EnableAutoConfiguration
@EnableScheduling
@RestController
public class Service {
    private final ApplicationContext context;
    private final JdbcTemplate database;
    private final ThreadPoolTaskExecutor bootsExecutor;

    Service(ApplicationContext context, JdbcTemplate database, ThreadPoolTaskExecutorBuilder executors) {
        this.context = context;
        this.database = database;
        bootsExecutor = executors.corePoolSize(8).build();
        bootsExecutor.initialize();
    }

    public static void main(String[] more) throws Exception {
        SpringApplication application = new SpringApplication(Service.class);
        for (String name : more) {
            application.addPrimarySources(List.of(Class.forName(name)));
        }
        ApplicationContext context = application.run();
        var unused = context.getBean(TaskScheduler.class)
                .scheduleWithFixedDelay(() -> Journal.write("task-scheduler"), Duration.ofMillis(50));
        unused = context.getBean(ScheduledExecutorService.class)
                .scheduleWithFixedDelay(() -> Journal.write("executor-service"), 0, 50, TimeUnit.MILLISECONDS);
        context.getBean(Fleetpoint.class).action("look", call -> {
            Journal.write(context.getBean(ApplicationAvailability.class)
                    .getReadinessState()
                    .name());
            return "";
        });
        Journal.write("started");
    }

    @Bean
    static ThreadPoolTaskExecutor ownExecutor() {
        var executor = new ThreadPoolTaskExecutor();
        executor.setCorePoolSize(8);
        return executor;
    }

    @Bean
    static ThreadPoolTaskScheduler taskScheduler() {
        return new ThreadPoolTaskScheduler();
    }

    @Bean
    static ScheduledExecutorService timer() {
        return Executors.newSingleThreadScheduledExecutor();
    }

    @Scheduled(fixedDelay = 100)
    void tick() {
        Journal.write("scheduled-method");
        bootsExecutor.execute(() -> Journal.writeSlowly("boots-executor"));
        context.getBean("ownExecutor", ThreadPoolTaskExecutor.class).execute(() -> Journal.writeSlowly("own-executor"));
    }

    @GetMapping("/query")
    Integer query() {
        Journal.write("http");
        Integer answer = database.queryForObject("select 7", Integer.class);
        Journal.write("jdbc");
        return answer;
    }

    @GetMapping("/header")
    String header(@RequestHeader(name = Pass.HEADER, defaultValue = "none") String header) {
        return header;
    }

    /** By expression, since the builders' classes differ between versions. */
    @GetMapping("/call/{client}")
    String call(@PathVariable("client") String client) {
        String call = switch (client) {
            case "RestClient" -> "@restClientBuilder.build().get().uri(#url).retrieve().body(#text)";
            case "RestTemplate" -> "@restTemplateBuilder.build().getForObject(#url, #text)";
            case "WebClient" -> "@webClientBuilder.build().get().uri(#url).retrieve().bodyToMono(#text).block()";
            default -> throw new IllegalArgumentException(client);
        };
        var scope = new StandardEvaluationContext();
        scope.setBeanResolver(new BeanFactoryResolver(context));
        scope.setVariable("text", String.class);
        scope.setVariable(
                "url", context.getEnvironment().resolvePlaceholders("http://127.0.0.1:${server.port}/header"));
        return new SpelExpressionParser().parseExpression(call).getValue(scope, String.class);
    }
}
