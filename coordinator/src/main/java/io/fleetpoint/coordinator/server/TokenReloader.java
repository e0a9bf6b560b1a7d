package io.fleetpoint.coordinator.server;

import io.fleetpoint.coordinator.access.Tokens;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the tokens in step with their file. It polls, since a mounted secret changes by a swap of links that no file
 * watch reports.
 */
final class TokenReloader implements AutoCloseable {
    static final long EVERY_MILLIS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(TokenReloader.class);

    private final Path file;
    private final Tokens tokens;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "fleetpoint-tokens");
        thread.setDaemon(true);
        return thread;
    });
    private String inForce;
    private String lastRead;
    private String lastComplaint = "";

    TokenReloader(Path file) {
        this.file = file;
        inForce = SmallTextFile.read(file, "token file");
        lastRead = inForce;
        tokens = Tokens.of(TokenFile.parse(file, inForce));
        var unused = timer.scheduleWithFixedDelay(this::reload, EVERY_MILLIS, EVERY_MILLIS, TimeUnit.MILLISECONDS);
    }

    Tokens tokens() {
        return tokens;
    }

    /** A file caught half written can be valid and lack a selector, so a change counts only once it is read twice. */
    private void reload() {
        try {
            String text = SmallTextFile.read(file, "token file");
            boolean settled = text.equals(lastRead);
            lastRead = text;
            if (settled && !text.equals(inForce)) {
                List<Tokens.Bearer> bearers = TokenFile.parse(file, text);
                tokens.replace(bearers);
                inForce = text;
                lastComplaint = "";
                LOG.info("The token file changed: {} tokens are in force", bearers.size());
            }
        } catch (StartupException e) {
            if (!lastComplaint.equals(e.getMessage())) {
                lastComplaint = String.valueOf(e.getMessage());
                LOG.warn("The earlier tokens stay in force: {}", lastComplaint);
            }
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
