package io.fleetpoint.simulation;

import static io.fleetpoint.simulation.Violation.Promise.P4;

import io.fleetpoint.cli.pause.CallersLease;
import io.fleetpoint.coordinator.api.PauseRequest;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Request;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import java.util.List;

/** Takes a pause and renews it; then releases it, has it cancelled, or vanishes. */
final class PauseCaller {
    private static final List<List<String>> GATES =
            List.of(List.of("db"), List.of("db"), List.of("queue"), List.of("db", "queue"), List.of("*"));

    private final World world;
    private final Timeline time;
    private final Client client;
    private final boolean mustSucceed;
    private final String key;
    private long id;
    private CallersLease lease;
    private boolean finishing;

    /** One that must succeed pauses everything, in the calm. */
    PauseCaller(World world, boolean mustSucceed) {
        this.world = world;
        this.time = world.time;
        this.mustSucceed = mustSucceed;
        client = new Client(world, "pause");
        key = "k" + time.next();
    }

    void start() {
        world.busyCallers++;
        Request submit = new Request.Submit(Specs.of(request(), "simulation"), key, 0);
        if (world.faults.happens(0.05)) {
            client.askOnce(submit);
            finish();
        } else {
            client.ask(submit, this::begun);
        }
    }

    private PauseRequest request() {
        if (mustSucceed) {
            return new PauseRequest("*", List.of("*"), null, "2s", "3s", null, null, "*", null);
        }
        boolean shared = time.chance(0.3);
        return new PauseRequest(
                shared ? "*" : time.oneOf(List.of("*", "*", "app=a", "app=b")),
                shared ? List.of("db") : time.oneOf(GATES),
                shared ? "shared" : null,
                time.oneOf(List.of("500ms", "1s", "2s")),
                time.oneOf(List.of("500ms", "2s", "4s")),
                "4s",
                null,
                shared || time.chance(0.7) ? "*" : null,
                null);
    }

    private void begun(Client.Answer answer) {
        if (answer.reply() instanceof Reply.Holding holding) {
            id = Long.parseLong(holding.hold().id());
            world.operations.accepted(key, id);
            renewed(answer);
            client.host.after(time.millis(0, mustSucceed ? 100 : time.oneOf(List.of(500, 3000, 9000))), this::end);
            if (!mustSucceed && time.chance(0.3)) {
                time.after(time.millis(0, 1000), () -> OperationCaller.startWithin(world, id));
            }
        } else if (mustSucceed) {
            throw P4.broken("all is calm, yet a pause cannot be held: " + answer.reply());
        } else {
            String about = ((Reply.Refused) answer.reply()).problem().id();
            if (about != null) {
                world.operations.accepted(key, Long.parseLong(about));
            }
            finish();
        }
    }

    private void renewed(Client.Answer answer) {
        if (answer.reply() instanceof Reply.Holding holding) {
            CallersLease promised =
                    new CallersLease(answer.sentNanos(), holding.hold().validForMillis());
            lease = lease == null ? promised : lease.extendedBy(promised);
            if (!promised.hasTimeLeft(client.host.nanos())) {
                world.reached.add(Situation.PROMISE_RAN_OUT_ON_THE_WAY);
            }
            world.holds.believed(id, answer.named(), () -> promised.hasTimeLeft(client.host.nanos()));
        } else if (answer.reply() instanceof Reply.Refused refused
                && refused.problem().verdict() == null) {
            throw P4.broken(
                    "pause " + id + " was held, and now: " + refused.problem().detail());
        }
        renewSoon();
    }

    private void renewSoon() {
        client.host.after(Math.max(150 * Timeline.MILLI, lease.renewInNanos(client.host.nanos())), () -> {
            if (!finishing) {
                client.attempt(new Request.RenewPause(Long.toString(id)), this::renewed, this::renewSoon);
            }
        });
    }

    private void end() {
        finishing = true;
        int how = mustSucceed ? 10 : time.between(1, 10);
        if (how <= 2) {
            time.log(client, () -> "vanishes");
            world.reached.add(Situation.CALLER_VANISHED);
            finish();
        } else if (how <= 4) {
            world.holds.givingUp(id, false);
            new Client(world, "operator").askOnce(new Request.Cancel(Long.toString(id)));
            client.host.after(time.millis(0, 1000), this::release);
        } else {
            release();
        }
    }

    private void release() {
        world.holds.givingUp(id, true);
        client.ask(new Request.ReleasePause(Long.toString(id)), answer -> {
            if (!(answer.reply() instanceof Reply.Found found)) {
                throw P4.broken("the release of pause " + id + " was refused: " + answer.reply());
            }
            world.operations.shown(found.operation());
            if (mustSucceed && !"intact".equals(found.operation().verdict())) {
                throw P4.broken("all is calm, yet a pause is not intact: " + found.operation());
            }
            finish();
        });
    }

    private void finish() {
        world.busyCallers--;
    }
}
