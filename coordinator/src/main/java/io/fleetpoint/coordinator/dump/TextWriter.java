package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The dump for a person on call: what is wrong comes first. */
final class TextWriter {
    private static final int AGENTS_PER_GROUP = 8;

    private final Writer out;

    TextWriter(Writer out) {
        this.out = out;
    }

    void write(FleetDump fleet) throws IOException {
        long threads =
                fleet.agents().stream().mapToLong(FleetDump.Agent::threads).sum();
        long live =
                fleet.agents().stream().mapToLong(FleetDump.Agent::liveThreads).sum();
        long deadlocks =
                fleet.agents().stream().mapToLong(FleetDump.Agent::deadlocks).sum();
        long ungrouped =
                fleet.agents().stream().mapToLong(FleetDump.Agent::ungrouped).sum();
        line("Thread dump " + fleet.id() + ": " + fleet.agents().size() + " of "
                + count(fleet.agents().size() + (long) fleet.silent().size(), "agent") + " answered, "
                + (threads < live ? threads + " of " : "") + count(live, "thread") + " in "
                + count(fleet.groups().size(), "group") + ", "
                + (deadlocks == 0 ? "no deadlocks" : count(deadlocks, "deadlock")));
        if (!fleet.silent().isEmpty()) {
            line("");
            for (FleetDump.Silent agent : fleet.silent()) {
                line("SILENT " + agent.name() + ": " + agent.explanation());
            }
        }
        for (FleetDump.Deadlock deadlock : fleet.deadlocks()) {
            deadlock(deadlock);
        }
        if (deadlocks > fleet.deadlocks().size()) {
            leftOut(count(deadlocks - fleet.deadlocks().size(), "deadlock"));
        }
        if (ungrouped > 0) {
            leftOut(count(ungrouped, "thread"));
        }
        for (FleetDump.Group group : fleet.groups()) {
            group(group);
        }
    }

    private void leftOut(String what) throws IOException {
        line("");
        line("Left out at the limit of a merge: " + what + ". The jstack format has them all.");
    }

    private void deadlock(FleetDump.Deadlock deadlock) throws IOException {
        line("");
        line("DEADLOCK in " + deadlock.agent() + (deadlock.timed() ? " (a wait has a timeout, so it may end)" : ""));
        for (FleetDump.Wait wait : deadlock.waits()) {
            line("  " + Frames.quoted(wait.thread()) + " waits for " + wait.lock() + ", held by "
                    + Frames.quoted(wait.heldBy()));
            frames(wait.frames());
        }
    }

    private void group(FleetDump.Group group) throws IOException {
        line("");
        line(count(group.count(), "thread") + " " + group.state() + " in " + agents(group.agents()));
        line("  " + (group.count() > group.threads().size() ? "such as " : "named ")
                + group.threads().stream().map(Frames::quoted).collect(Collectors.joining(", ")));
        for (FleetDump.LockOwner owner : group.lockOwners()) {
            line("  " + owner.agent() + ": " + owner.waiters() + (owner.waiters() == 1 ? " waits" : " wait") + " for "
                    + owner.lock() + ", held by " + Frames.quoted(owner.thread())
                    + (owner.state() == null ? " (ended or virtual)" : ", " + owner.state())
                    + (owner.at() == null ? "" : " at " + owner.at()));
        }
        frames(group.frames());
        if (group.frames().isEmpty()) {
            line("      (no Java frames)");
        } else if (group.truncated()) {
            line("      ... cut at " + group.frames().size() + " frames");
        }
    }

    private void frames(List<String> frames) throws IOException {
        for (String frame : frames) {
            line("      at " + frame);
        }
    }

    private static String agents(Map<String, Integer> counts) {
        String largest = counts.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                .limit(AGENTS_PER_GROUP)
                .map(agent -> counts.size() == 1 ? agent.getKey() : agent.getKey() + " (" + agent.getValue() + ")")
                .collect(Collectors.joining(", "));
        int more = counts.size() - AGENTS_PER_GROUP;
        return more > 0 ? largest + " and " + count(more, "more agent") : largest;
    }

    private static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** Every line is escaped here, since any part of it may be an agent's text. */
    private void line(String text) throws IOException {
        out.write(Text.oneLine(text));
        out.write('\n');
    }
}
