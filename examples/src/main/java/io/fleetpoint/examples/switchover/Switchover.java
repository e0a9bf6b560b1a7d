package io.fleetpoint.examples.switchover;

import io.fleetpoint.examples.lab.Coordinator;
import io.fleetpoint.examples.lab.Http;
import io.fleetpoint.examples.lab.Lab;
import io.fleetpoint.examples.lab.Load;
import io.fleetpoint.examples.lab.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Switches a database over under load, with and without a pause, and fails if a pause let any client notice. */
public final class Switchover {
    private static final int WORKERS = 3;
    private static final int MAX_PAUSES = 6;
    private static final Duration REST = Duration.ofMillis(25);
    private static final String SCRIPT =
            Lab.CHECKOUT.resolve("examples/switchover/switch-over.sh").toString();
    private static final Pattern SCRIPT_TIME = Pattern.compile("switched over in (\\d+) ms");
    private static final String ROW = "%-34s %8s %7s %5s %13s %10s %16s%n";

    private final Lab lab;
    private final Coordinator coordinator;
    private final Postgres postgres;
    private final List<Service> workers = new ArrayList<>();
    private final AtomicLong lastOrder = new AtomicLong();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();

    private record Round(Load requests, Load probes, long lost, long scriptMillis) {
        /** After so short a wait, HikariCP hands its connections out unchecked. */
        boolean isShort() {
            return requests.longestMillis() < 500;
        }

        Round checkUnnoticed() {
            requests.checkNoneFailed("requests");
            probes.checkNoneFailed("liveness probes");
            Lab.check(lost == 0, lost + " acknowledged orders are not in the database exactly once");
            return this;
        }
    }

    private Switchover(Lab lab) throws Exception {
        this.lab = lab;
        coordinator = new Coordinator(lab);
        postgres = lab.own(new Postgres(lab)).start();
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("Starting a coordinator, a PostgreSQL primary and standby, and " + WORKERS + " workers ...");
        try (Lab lab = new Lab()) {
            Switchover example = new Switchover(lab);
            example.startWorkers();
            example.compare();
        }
    }

    private void startWorkers() throws Exception {
        List<String> options = new ArrayList<>(Lab.QUICK_START);
        options.add("-Dfleetpoint.coordinator=" + coordinator.url());
        for (int i = 0; i < WORKERS; i++) {
            workers.add(postgres.startWorker(options));
        }
        for (Service worker : workers) {
            worker.awaitReady();
        }
        coordinator.awaitAgents("orders", "jdbc:orders", WORKERS);
        try (Load warmUp = requests()) {
            warmUp.awaitMore(1000);
            lab.run(Map.of(), inPause("jdbc:orders", "true"));
        }
    }

    private void compare() throws Exception {
        System.out.printf(
                "%n" + ROW, "switchover", "requests", "failed", "lost", "failed probes", "script", "longest request");
        List<Round> paused = new ArrayList<>();
        while (paused.size() < 3
                || (paused.size() < MAX_PAUSES && paused.stream().noneMatch(Round::isShort))) {
            paused.add(round("in a pause", inPause("jdbc:orders", SCRIPT)).checkUnnoticed());
        }
        // These probes can only succeed by being answered during the hold.
        String probes = workers.stream()
                .map(worker -> " && curl -fsS -m 5 " + worker.livenessUrl())
                .collect(Collectors.joining());
        round("in a pause that waits for probes", inPause("jdbc:orders", "sh", "-c", "\"$0\"" + probes, SCRIPT))
                .checkUnnoticed();
        round("in a pause of http: no eviction", inPause("http", SCRIPT));
        Round unpaused = round("without a pause", List.of(SCRIPT));
        Lab.check(unpaused.requests.failed() > 0, "no request failed without a pause, so this run shows nothing");

        System.out.printf(
                "%nPlain pauses shorter than 500 ms, which only eviction can save: %d of %d%n"
                        + "Longest request less the script's time, in each plain pause: %s ms%n",
                paused.stream().filter(Round::isShort).count(),
                paused.size(),
                paused.stream()
                        .map(round -> Long.toString(round.requests.longestMillis() - round.scriptMillis))
                        .collect(Collectors.joining(", ")));
    }

    private List<String> inPause(String gate, String... command) {
        List<String> pause = Coordinator.fleetpoint(
                "pause",
                "--coordinator",
                coordinator.url(),
                "-l",
                "app=orders",
                "--gate",
                gate,
                "--expect",
                "app=orders=" + WORKERS,
                "--drain-timeout",
                "10s",
                "--");
        pause.addAll(List.of(command));
        return pause;
    }

    private Round round(String title, List<String> command) throws Exception {
        // This leaves little for the shutdown to write while the fleet waits.
        postgres.execute("checkpoint");
        Load requests = requests();
        Load probes = new Load();
        String output;
        try (requests;
                probes) {
            workers.forEach(worker -> probes.add(1, REST.multipliedBy(2), () -> Http.get(worker.livenessUrl())));
            requests.awaitMore(100);
            output = lab.run(postgres.scriptEnvironment(), command);
            requests.awaitMore(200);
        }
        postgres.rejoin();
        Matcher time = SCRIPT_TIME.matcher(output);
        Lab.check(time.find(), "the script did not say how long it took:\n" + output);
        Set<Long> lost = new HashSet<>(acknowledged);
        postgres.numbers("select id from orders group by id having count(*) = 1")
                .forEach(lost::remove);
        System.out.printf(
                ROW,
                title,
                requests.succeeded() + requests.failed(),
                requests.failed(),
                lost.size(),
                probes.failed(),
                time.group(1) + " ms",
                requests.longestMillis() + " ms");
        return new Round(requests, probes, lost.size(), Long.parseLong(time.group(1)));
    }

    private Load requests() {
        Load load = new Load();
        for (Service worker : workers) {
            load.add(2, REST, () -> place(worker))
                    .add(1, REST, () -> Http.get(worker.url() + "/orders/" + lastOrder.get()));
        }
        return load;
    }

    private Http.Reply place(Service worker) {
        long id = lastOrder.incrementAndGet();
        Http.Reply reply = Http.post(worker.url() + "/orders/" + id, "");
        if (reply.isOk()) {
            acknowledged.add(id);
        }
        return reply;
    }
}
