package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.load.OpenLoopLoad;
import io.fleetpoint.integrations.HeldWorker.Order;
import io.fleetpoint.integrations.HeldWorker.Session;
import io.fleetpoint.integrations.HeldWorker.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A worker under open-loop load through holds, judged by its clients and its own records. It needs a quiet machine, so
 * its name keeps it out of the other runs. {@code -Dheld.cells} replaces the cells, with semicolons between them, and
 * {@code -Dheld.cells=all} runs every combination.
 */
@Tag("real-parts")
class HeldLoadMatrix extends FleetCase {
    static {
        System.setProperty("jdk.httpclient.allowRestrictedHeaders", "connection");
    }

    private static final int PER_SECOND = 250;
    private static final int USUAL_HOLD_SECONDS = 15;
    private static final int FAULTY_EVERY = 50;

    /** Each is the holds, one after another, with their seconds unless 15; what is expected; and the worker. */
    private static final String CELLS = """
        both | holds 200 | tomcat starter platform;
        jdbc | holds 16 | undertow weaver platform -Dserver.undertow.threads.worker=16;
        http | holds 200 | jetty starter virtual;
        jdbc:4 | holds 12 | jetty filter platform -Dserver.jetty.threads.max=12;
        http:4 | refuses | tomcat weaver virtual -Xmx128m -XX:+UseSerialGC
        """;

    private static final Map<String, String> POOL_SIZE = Map.of(
            "tomcat",
            "-Dserver.tomcat.threads.max",
            "jetty",
            "-Dserver.jetty.threads.max",
            "undertow",
            "-Dserver.undertow.threads.worker");

    private HeldWorker worker;
    private long firstId;

    static Stream<String> cells() {
        String cells = System.getProperty("held.cells", CELLS);
        return cells.equals("all")
                ? allCells().stream()
                : Stream.of(cells.split(";")).map(String::strip);
    }

    private static List<String> allCells() {
        List<String> cells = new ArrayList<>();
        for (String wiring : List.of("starter", "weaver")) {
            for (String container : List.of("tomcat", "jetty", "undertow")) {
                String cell = "http,jdbc,both | holds%s | " + container + " " + wiring + " %s";
                cells.add(cell.formatted("", "platform"));
                cells.add(cell.formatted("", "virtual"));
                cells.add(cell.formatted(" 12", "platform " + POOL_SIZE.get(container) + "=12"));
            }
        }
        return cells;
    }

    /**
     * A cell that {@code holds} fails no request, and then serves no more at once than the number after that word, if
     * there is one. A cell that {@code refuses} has too small a heap, and must answer some with 503 and serve the rest.
     */
    @ParameterizedTest
    @MethodSource("cells")
    void everyRequestRunsOnceWithItsChecksOrIsRefusedAndProbesAnswer(String cell) throws Exception {
        String[] parts = cell.split(" *\\| *", -1);
        String[] expected = parts[1].split(" ", -1);
        Setup setup = Setup.parse(parts[2]);
        worker = new HeldWorker(fleet, setup);
        warmUp();
        int threadsBefore = worker.threads();
        String jdbc = setup.wiring() == HeldWorker.Wiring.WEAVER ? "jdbc" : "jdbc:shop";
        for (String hold : parts[0].split(",", -1)) {
            String[] words = hold.split(":", -1);
            List<String> gates = Map.of("http", List.of("http"), "jdbc", List.of(jdbc), "both", List.of("http", jdbc))
                    .get(words[0]);
            int seconds = words.length > 1 ? Integer.parseInt(words[1]) : USUAL_HOLD_SECONDS;
            hold(words[0] + " | " + parts[2], gates, seconds, expected[0].equals("refuses"));
        }
        int poolSize = expected.length > 1 ? Integer.parseInt(expected[1]) : 0;
        worker.process.await("has given its threads back", () -> worker.threads() <= threadsBefore + poolSize + 20);
        if (poolSize > 0) {
            assertThat(mostServedAtOnce(poolSize)).isBetween(poolSize / 2, poolSize);
        }
    }

    /** A JVM that has just started cannot take the whole load, so the first requests come one by one. */
    private void warmUp() throws Exception {
        while (firstId < PER_SECOND) {
            assertThat(worker.send(worker.order(firstId++, worker.user)).statusCode())
                    .isEqualTo(200);
        }
        OpenLoopLoad load = orders();
        try (load;
                OpenLoopLoad unused = OpenLoopLoad.probes(worker.livenessUrl())) {
            load.awaitCaughtUp(PER_SECOND);
        }
        firstId += load.sent();
    }

    private void hold(String title, List<String> gates, int seconds, boolean refuses) throws Exception {
        OpenLoopLoad load = orders();
        OpenLoopLoad probes = OpenLoopLoad.probes(worker.livenessUrl());
        long fromMillis;
        long toMillis;
        long from;
        long to;
        try (probes;
                load) {
            load.awaitCaughtUp(PER_SECOND / 5);
            Fleet.Pause pause = fleet.pause(gates);
            fromMillis = System.currentTimeMillis();
            from = firstId + load.sent();
            to = from + (long) seconds * PER_SECOND;
            Await.until("the hold has lasted", () -> firstId + load.sent() >= to);
            long probed = probes.sent();
            Await.until(
                    "a probe has passed the whole backlog",
                    () -> probes.outcomes().stream().anyMatch(probe -> probe.number() >= probed));
            toMillis = System.currentTimeMillis();
            pause.release();
            load.awaitCaughtUp(PER_SECOND / 5);
        }
        List<Order> ran =
                worker.orders().stream().filter(order -> order.id() >= firstId).toList();
        double disorder = disorder(
                ran.stream().map(Order::id).filter(id -> id >= from && id < to).toList());
        Map<Integer, Long> statuses = load.outcomes().stream()
                .collect(Collectors.groupingBy(outcome -> outcome.reply().status(), Collectors.counting()));
        System.out.printf(
                "held %d s of %s: statuses %s, longest request %d ms, %d of %d probes failed or took over 1 s, longest %d ms, disorder %.0f%n",
                seconds,
                title,
                statuses,
                load.longestMillis(),
                probes.failedAsProbes(),
                probes.sent(),
                probes.longestMillis(),
                disorder);

        assertThat(ran)
                .extracting(Order::id)
                .as("what ran")
                .doesNotHaveDuplicates()
                .matches(ids -> ids.stream().sorted().toList().equals(acknowledged(load, refuses)));
        assertThat(ran).extracting(Order::user).containsOnly("user");
        assertThat(ran.stream().mapToLong(gates.contains("http") ? Order::beganMillis : Order::storedMillis))
                .as("work inside the hold")
                .noneMatch(millis -> millis > fromMillis && millis < toMillis);
        assertThat(statuses.containsKey(503)).as("some are refused").isEqualTo(refuses);
        assertThat(probes.failures()).isEmpty();
        if (seconds >= USUAL_HOLD_SECONDS) {
            // A shorter backlog is not much longer than what is let in at once.
            assertThat(disorder)
                    .as("a third of the backlog would be no order at all")
                    .isLessThan((to - from) / 6.0);
        }
        firstId += load.sent();
    }

    /** Checks every answer, and returns the orders that were accepted. */
    private List<Long> acknowledged(OpenLoopLoad load, boolean refuses) {
        List<Long> accepted = new ArrayList<>();
        for (OpenLoopLoad.Outcome outcome : load.outcomes()) {
            int status = outcome.reply().status();
            if (!refuses || status != 503) {
                assertThat(status).as("%s", outcome).isIn(Sender.of(outcome.number()).statuses);
            }
            if (status == 200) {
                accepted.add(firstId + outcome.number());
            }
        }
        return accepted.stream().sorted().toList();
    }

    /** How many places, on average, an order ran from its turn. */
    private static double disorder(List<Long> asRun) {
        List<Long> asSent = asRun.stream().sorted().toList();
        return IntStream.range(0, asRun.size())
                .mapToLong(place -> Math.abs(asRun.get(place) - asSent.get(place)))
                .average()
                .orElseThrow();
    }

    private int mostServedAtOnce(int poolSize) throws Exception {
        OpenLoopLoad crowd = OpenLoopLoad.requests(4 * poolSize, number -> worker.get("/crowd", worker.user));
        try (crowd) {
            Await.until("twice the pool has come", () -> crowd.sent() >= 2L * poolSize);
        }
        return crowd.outcomes().stream()
                .mapToInt(outcome -> Integer.parseInt(outcome.reply().body()))
                .max()
                .orElseThrow();
    }

    private enum Sender {
        USER(200),
        USER_WITH_A_WRONG_TOKEN(403),
        STRANGER(302, 401);

        @SuppressWarnings("ImmutableEnumChecker")
        final List<Integer> statuses;

        Sender(Integer... statuses) {
            this.statuses = List.of(statuses);
        }

        static Sender of(long number) {
            long place = number % FAULTY_EVERY;
            return place == 1 ? USER_WITH_A_WRONG_TOKEN : place == 2 ? STRANGER : USER;
        }
    }

    private OpenLoopLoad orders() {
        long first = firstId;
        return OpenLoopLoad.requests(
                PER_SECOND,
                number -> worker.order(
                        first + number,
                        switch (Sender.of(number)) {
                            case USER -> worker.user;
                            case USER_WITH_A_WRONG_TOKEN -> new Session(worker.user.cookie(), worker.stranger.token());
                            case STRANGER -> worker.stranger;
                        }));
    }
}
