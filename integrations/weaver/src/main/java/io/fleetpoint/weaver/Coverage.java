package io.fleetpoint.weaver;

import io.fleetpoint.agent.Gate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps each gate incomplete, so that no pause relies on it, while it is not everywhere it was asked to be. */
final class Coverage {
    private final List<Site> unmatched;

    /** A class that was left out stays so. */
    private final Set<Gate> failed = new HashSet<>();

    Coverage(List<Site> unmatched) {
        this.unmatched = new ArrayList<>(unmatched);
        this.unmatched.removeIf(site -> site.need() != Site.Need.MUST_MATCH);
        this.unmatched.forEach(site -> reportUnmatched(site.gate()));
    }

    synchronized List<Site> unmatched() {
        return List.copyOf(unmatched);
    }

    synchronized void matched(Site site) {
        if (unmatched.remove(site) && !failed.contains(site.gate())) {
            reportUnmatched(site.gate());
        }
    }

    /** Work has passed the gate, by whichever site. */
    synchronized void reached(Gate gate) {
        unmatched().stream().filter(site -> site.gate().equals(gate)).forEach(this::matched);
    }

    synchronized void failed(Gate gate, String what, String why) {
        if (failed.add(gate)) {
            gate.incomplete("could not weave " + what + ": " + why);
        }
    }

    private void reportUnmatched(Gate gate) {
        String patterns = unmatched.stream()
                .filter(site -> site.gate().equals(gate))
                .map(Site::pattern)
                .collect(Collectors.joining(", "));
        gate.incomplete(patterns.isEmpty() ? "" : "nothing has matched " + patterns + " in FLEETPOINT_GATES");
    }
}
