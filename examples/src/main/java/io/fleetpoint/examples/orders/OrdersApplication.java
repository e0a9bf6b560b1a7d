package io.fleetpoint.examples.orders;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Takes orders, and looks them up. */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public class OrdersApplication {
    private final JdbcTemplate database;
    private final TransactionTemplate transaction;

    OrdersApplication(JdbcTemplate database, TransactionTemplate transaction) {
        this.database = database;
        this.transaction = transaction;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(OrdersApplication.class, arguments);
    }

    @PostMapping("/orders/{id}")
    void place(@PathVariable("id") long id) {
        transaction.executeWithoutResult(status -> {
            database.update("insert into orders values (?)", id);
            database.update("insert into audit values (?)", id);
        });
    }

    @GetMapping("/orders/{id}")
    List<Long> find(@PathVariable("id") long id) {
        return database.queryForList("select id from orders where id = ?", Long.class, id);
    }
}
