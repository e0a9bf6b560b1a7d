package io.fleetpoint.examples.bank;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/**
 * A bank whose store is a journal of amounts. It debits before it calls the next bank, which then credits, so the
 * journals of all banks add up to zero only while no transfer is under way.
 */
@SpringBootApplication(proxyBeanMethods = false, exclude = DataSourceAutoConfiguration.class)
@RestController
public class BankApplication {
    private final Path journal;
    private final RestClient next;

    BankApplication(
            @Value("${bank.journal}") String journal, @Value("${bank.next}") String next, RestClient.Builder http) {
        this.journal = Path.of(journal);
        this.next = http.baseUrl(next).build();
    }

    public static void main(String[] arguments) {
        SpringApplication.run(BankApplication.class, arguments);
    }

    @PostMapping("/send")
    void send(@RequestParam("amount") long amount, @RequestParam("hops") int hops) throws IOException {
        record(-amount);
        next.post()
                .uri("/receive?amount={amount}&hops={hops}", amount, hops - 1)
                .retrieve()
                .toBodilessEntity();
    }

    @PostMapping("/receive")
    void receive(@RequestParam("amount") long amount, @RequestParam("hops") int hops) throws IOException {
        record(amount);
        if (hops > 0) {
            send(amount, hops);
        }
    }

    private void record(long amount) throws IOException {
        Files.writeString(journal, amount + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
