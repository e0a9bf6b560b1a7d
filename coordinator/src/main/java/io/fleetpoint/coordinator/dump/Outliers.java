package io.fleetpoint.coordinator.dump;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Finds the replicas that differ from the rest. A finding must be large in itself, and at least half of the replicas
 * must be far from it: what most of them do is the service's nature or the fleet's trouble, and the groups show it.
 */
final class Outliers {
    private static final int LEAST_PILE = 4;
    private static final int LEAST_STUCK = 3;
    private static final int LEAST_HELD_UP = 8;
    private static final int LEAST_LEAK = 250;
    private static final double LEAST_SHARE = 0.1;
    private static final long LEAST_CPU_NANOS = 1_000_000_000;
    private static final int TIMES_THE_PEERS = 5;
    private static final int REASONS = 4;

    /** A pile must be less likely than e to the minus this, given its peers, with more asked of a larger cohort. */
    private static final double LEAST_SURPRISE = 8;

    // The others' weights, on the scale of a pile's surprise.
    private static final double DEADLOCK = Double.MAX_VALUE;
    private static final double SPIN = 40;
    private static final double LEAK = 30;

    private record Finding(double weight, String kind, String reason) {}

    private record Ranked(double weight, FleetDump.Outlier outlier) {}

    private final int size;
    private final Map<Profile.Where, Spread> piles = new HashMap<>();
    private final Map<String, Spread> poolSizes = new HashMap<>();
    private final Map<String, Spread> cpu = new HashMap<>();
    private final Map<String, Spread> shares = new HashMap<>();

    private Outliers(List<Profile> cohort) {
        size = cohort.size();
        for (Profile profile : cohort) {
            profile.piles.forEach((where, pile) -> spread(piles, where).add(pile.count));
            profile.pools.forEach((name, pool) -> {
                spread(poolSizes, name).add(pool.size);
                spread(cpu, name).add((double) pool.mostCpuNanos);
                spread(shares, name).add(pool.mostShare);
            });
        }
    }

    /** The most unusual first. An agent without the label has no peers. */
    static List<FleetDump.Outlier> among(List<Profile> profiles) {
        Map<Object, List<Profile>> cohorts = new LinkedHashMap<>();
        profiles.forEach(profile -> cohorts.computeIfAbsent(
                        profile.cohort == null ? profile : profile.cohort, key -> new ArrayList<>())
                .add(profile));
        List<Ranked> found = new ArrayList<>();
        for (List<Profile> cohort : cohorts.values()) {
            Outliers outliers = new Outliers(cohort);
            cohort.forEach(profile -> outliers.judge(profile).ifPresent(found::add));
        }
        return found.stream()
                .sorted(Comparator.comparingDouble(Ranked::weight).reversed())
                .map(Ranked::outlier)
                .toList();
    }

    private Optional<Ranked> judge(Profile profile) {
        List<Finding> findings = new ArrayList<>();
        if (profile.deadlock != null) {
            String who = profile.deadlock.threads().stream()
                    .limit(3)
                    .map(Frames::quoted)
                    .collect(Collectors.joining(", "));
            findings.add(new Finding(DEADLOCK, "deadlock", "a deadlock of " + who));
        }
        if (size > 1) {
            profile.piles.forEach((where, pile) -> pileUp(profile, where, pile).ifPresent(findings::add));
            profile.pools.forEach((name, pool) -> {
                spin(name, pool).ifPresent(findings::add);
                leak(name, pool).ifPresent(findings::add);
            });
        }
        findings.sort(Comparator.comparingDouble(Finding::weight).reversed().thenComparing(Finding::reason));
        return findings.stream()
                .findFirst()
                .map(top -> new Ranked(
                        top.weight(),
                        new FleetDump.Outlier(
                                profile.agent,
                                top.kind(),
                                top.reason(),
                                findings.stream()
                                        .limit(REASONS)
                                        .skip(1)
                                        .map(Finding::reason)
                                        .toList())));
    }

    private Optional<Finding> pileUp(Profile profile, Profile.Where where, Profile.Pile pile) {
        int pool = Math.max(pile.count, profile.sizeOf(where.pool()));
        boolean large = (pile.count >= LEAST_PILE && 2 * pile.count >= pool)
                || pile.stuck >= LEAST_STUCK
                || pile.heldUp >= LEAST_HELD_UP;
        Spread alike = spread(piles, where);
        if (!large || 2 * usual(alike) >= pile.count) {
            return Optional.empty();
        }
        // A pool that grows on demand is small on a peer that has no need of it, so each peer counts with this one's
        // size.
        double theirs =
                Math.max((size - 1.0) * pool, spread(poolSizes, where.pool()).sum() - pool);
        double expected = (alike.sum() - pile.count + 0.5) / (theirs + 1);
        double surprise = surprise(pile.count, pool, expected);
        if (surprise < LEAST_SURPRISE + Math.log(size)) {
            return Optional.empty();
        }
        String verb = 2 * pile.running > pile.count
                ? " run in "
                : 2 * pile.stuck > pile.count ? " are stuck in " : " wait in ";
        long most = Math.round(alike.mostBeside(pile.count));
        return Optional.of(new Finding(
                surprise,
                "pile-up",
                pile.count + " of " + pool + " " + where.pool() + " threads" + verb + Frames.brief(where.method())
                        + (pile.owner != null && 2 * pile.heldUp > pile.count
                                ? ", for a lock that " + Frames.quoted(pile.owner) + " holds"
                                : "")
                        + "; "
                        + (2 * most >= pile.count
                                ? "at least half of its " + (size - 1) + " peers have " + Math.round(usual(alike))
                                        + " or fewer"
                                : peersHave(most == 0 ? "none" : "at most " + most))));
    }

    /** Minus the logarithm of Chernoff's bound on the chance of k or more in n, when each has the chance p. */
    private static double surprise(int k, int n, double p) {
        double seen = (double) k / n;
        if (seen <= p) {
            return 0;
        }
        return k * Math.log(seen / p) + (k == n ? 0 : (n - k) * Math.log((1 - seen) / (1 - p)));
    }

    private Optional<Finding> spin(String name, Profile.Pool pool) {
        Profile.Runner runner = pool.runner;
        if (runner == null) {
            return Optional.empty();
        }
        String who = Frames.quoted(runner.thread()) + " runs in " + Frames.brief(runner.method());
        if (runner.share() > 0) {
            double usual = usual(spread(shares, name));
            return runner.share() < LEAST_SHARE || runner.share() < TIMES_THE_PEERS * usual
                    ? Optional.empty()
                    : Optional.of(new Finding(
                            SPIN,
                            "spin",
                            who + " without a break, on " + Math.round(100 * runner.share())
                                    + "% of a core; its peers' threads of that name use about "
                                    + Math.round(100 * usual) + "%"));
        }
        double usual = usual(spread(cpu, name));
        return runner.cpuNanos() < LEAST_CPU_NANOS || runner.cpuNanos() < TIMES_THE_PEERS * usual
                ? Optional.empty()
                : Optional.of(new Finding(
                        SPIN,
                        "spin",
                        who
                                + String.format(
                                        Locale.ROOT,
                                        " and has used %.1f s of CPU; its peers' threads of that name have used about"
                                                + " %.1f s",
                                        runner.cpuNanos() / 1e9,
                                        usual / 1e9)));
    }

    private Optional<Finding> leak(String name, Profile.Pool pool) {
        double usual = usual(spread(poolSizes, name));
        return name.equals(Profile.VIRTUAL) || pool.size < usual + LEAST_LEAK || pool.size < TIMES_THE_PEERS * usual
                ? Optional.empty()
                : Optional.of(new Finding(
                        LEAK,
                        "leak",
                        "it has " + pool.size + " " + name + " threads; " + peersHave("about " + Math.round(usual))));
    }

    /** What at least half of the replicas do not exceed. */
    private double usual(Spread spread) {
        return spread.ranked(size / 2);
    }

    private String peersHave(String what) {
        return (size == 2 ? "its peer has " : "its " + (size - 1) + " peers have ") + what;
    }

    private static <K> Spread spread(Map<K, Spread> spreads, K key) {
        return spreads.computeIfAbsent(key, unused -> new Spread());
    }
}
