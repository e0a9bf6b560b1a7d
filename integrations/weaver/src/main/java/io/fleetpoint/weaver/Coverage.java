package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps a warning on each gate that is not everywhere it was asked to be. */
final class Coverage {
    private final List<Site> unmatched;

    /** A class that was left out stays so, and so does its warning. */
    private final Set<Gate> incomplete = new HashSet<>();

    Coverage(List<Site> sites) {
        unmatched = new ArrayList<>(sites);
        sites.forEach(site -> warnOfUnmatched(site.gate()));
    }

    synchronized void matched(Site site) {
        if (unmatched.remove(site) && !incomplete.contains(site.gate())) {
            warnOfUnmatched(site.gate());
        }
    }

    synchronized void failed(List<Site> sites, String what, String why) {
        for (Site site : sites) {
            if (incomplete.add(site.gate())) {
                site.gate().warn("could not weave " + what + ": " + why);
            }
        }
    }

    private void warnOfUnmatched(Gate gate) {
        String patterns = unmatched.stream()
                .filter(site -> site.gate().equals(gate))
                .map(Site::pattern)
                .collect(Collectors.joining(", "));
        gate.warn(patterns.isEmpty() ? "" : "nothing has matched " + patterns);
    }
}
