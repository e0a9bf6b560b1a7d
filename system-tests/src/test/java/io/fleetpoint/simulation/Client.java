package io.fleetpoint.simulation;

import static io.fleetpoint.simulation.Violation.Promise.P4;

import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import java.util.function.Consumer;

/** A caller's HTTP client. A request that it gives up on may still arrive, and take effect. */
final class Client {
    private static final long CALM_PATIENCE_MILLIS = 60_000;

    /**
     * @param sentNanos the caller's clock, just before it sent the request
     * @param sentAt the true time then
     */
    record Answer(Reply reply, long sentNanos, long sentAt) {}

    final SimulatedProcess host;
    private final World world;
    private final SimulatedTime time;
    private final String name;
    private final Permissions grant;

    /** It prefers the node that answered last, which keeps a deposed leader in business. */
    private SimulatedNode last;

    Client(World world, String role) {
        this(world, role, Permissions.ALL);
    }

    private Client(World world, String role, Permissions grant) {
        this.grant = grant;
        this.world = world;
        this.time = world.time;
        this.host = new SimulatedProcess(time);
        this.name = role + "-" + time.between(100, 999);
    }

    /** One with a token of its own. */
    static Client operator(World world) {
        return new Client(
                world, "operator", new Permissions("operator", Permissions.ALL.role(), Permissions.ALL.scope()));
    }

    void askOnce(Request request) {
        attempt(request, answer -> {}, () -> {});
    }

    /** Repeats the request until a leader answers it. */
    void ask(Request request, Consumer<Answer> answered) {
        attempt(request, answered, () -> host.after(time.millis(20, 400), () -> ask(request, answered)));
    }

    void attempt(Request request, Consumer<Answer> answered, Runnable failed) {
        SimulatedNode node = last != null && last.believesItLeads() && time.chance(0.8) ? last : world.cluster.route();
        last = null;
        if (node == null) {
            failed.run();
            return;
        }
        time.log(this, () -> "asks " + node + ": " + show(request));
        SimulatedProcess server = node.host;
        long caller = time.next();
        long sentNanos = host.nanos();
        long sentAt = time.now();
        long arrival = time.now() + world.faults.latency();
        boolean[] over = {false};
        Consumer<Answer> receive = answer -> {
            if (!over[0]) {
                over[0] = true;
                time.log(this, () -> "is told: " + show(answer.reply()));
                if (answer.reply() instanceof Reply.Refused refused
                        && refused.problem().status() == 503) {
                    failed.run();
                } else {
                    last = node;
                    answered.accept(answer);
                }
            }
        };
        server.at(
                arrival,
                () -> node.ask(caller, request, grant, reply -> {
                    Answer answer = new Answer(reply, sentNanos, sentAt);
                    if (!world.faults.loses()) {
                        host.after(world.faults.latency(), () -> receive.accept(answer));
                    }
                }));
        boolean calm = world.isCalm();
        host.after(calm ? CALM_PATIENCE_MILLIS * SimulatedTime.MILLI : time.millis(300, 6000), () -> {
            if (!over[0] && calm) {
                throw P4.broken(this + " got no answer to " + show(request));
            } else if (!over[0]) {
                over[0] = true;
                time.log(this, () -> "stops waiting for " + node);
                server.at(Math.max(arrival, time.now()) + 1, () -> node.left(caller));
                failed.run();
            }
        });
    }

    private static String show(Object message) {
        if (message instanceof Request.Submit submit) {
            return "submit " + submit.spec().getType() + " with key " + submit.idempotencyKey();
        }
        if (message instanceof Reply.Found found) {
            return "operation " + found.operation().id() + " is "
                    + found.operation().state();
        }
        if (message instanceof Reply.Released released) {
            return "pause " + released.holder().operation().id() + " is "
                    + released.holder().operation().verdict();
        }
        return message.toString();
    }

    @Override
    public String toString() {
        return name;
    }
}
