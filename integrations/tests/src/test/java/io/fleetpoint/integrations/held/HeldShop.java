package io.fleetpoint.integrations.held;

import java.lang.management.ManagementFactory;
import java.security.Principal;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A service behind Spring Security's defaults, which knows nothing of Fleetpoint and records what it ran. */
@EnableAutoConfiguration
@RestController
public class HeldShop {
    private final JdbcTemplate database;
    private final AtomicInteger crowd = new AtomicInteger();

    HeldShop(JdbcTemplate database) {
        this.database = database;
        database.execute(
                "create table orders (position identity, id bigint, name varchar, began bigint, stored bigint)");
    }

    public static void main(String[] arguments) {
        SpringApplication.run(HeldShop.class, arguments);
    }

    @PostMapping("/orders")
    void place(@RequestParam("id") long id, Principal user) {
        long beganMillis = System.currentTimeMillis();
        database.update("insert into orders (id, name, began, stored) values (?, ?, ?, ?)", statement -> {
            statement.setLong(1, id);
            statement.setString(2, user.getName());
            statement.setLong(3, beganMillis);
            statement.setLong(4, System.currentTimeMillis());
        });
    }

    /** One line for each order, in the order they ran. */
    @GetMapping("/orders")
    String orders() {
        List<String> lines = database.queryForList(
                "select concat_ws(' ', id, name, began, stored) from orders order by position", String.class);
        return String.join("\n", lines);
    }

    @GetMapping("/thread")
    String thread() {
        return Thread.currentThread().toString();
    }

    @GetMapping("/threads")
    String threads() {
        return Integer.toString(ManagementFactory.getThreadMXBean().getThreadCount());
    }

    /** Keeps its thread for a while, and tells how many were doing so when it came. */
    @GetMapping("/crowd")
    String crowd() throws InterruptedException {
        int together = crowd.incrementAndGet();
        Thread.sleep(500);
        crowd.decrementAndGet();
        return Integer.toString(together);
    }
}
