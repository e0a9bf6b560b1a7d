package io.fleetpoint.simulation;

import io.fleetpoint.agent.internal.gate.Barrier;
import io.fleetpoint.agent.internal.gate.Gates;
import io.fleetpoint.agent.internal.protocol.AgentProtocol;
import io.fleetpoint.agent.internal.protocol.HookCall;
import io.fleetpoint.agent.internal.protocol.HostLocks;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Payload;
import io.fleetpoint.agent.internal.protocol.Ports;
import io.fleetpoint.agent.internal.protocol.Profile;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.agent.internal.protocol.Upload;
import io.fleetpoint.coordinator.core.Event;
import io.fleetpoint.proto.link.ToAgent;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JVM with an agent: the real protocol and gates, and a model of the threads and sockets around them. */
final class Worker implements Ports, Barrier.Listener {
    final String instanceId;
    final String name;
    final String app;
    final Host host;
    final AgentOracle oracle;
    final Workload workload;
    private final World world;
    private final Timeline time;
    private final AgentProtocol protocol;
    private final Hooks hooks;
    private final Map<Replica, Long> cutOffUntil = new HashMap<>();
    private Connection connection;
    private boolean departing;
    private long reactions;

    Worker(World world, String instanceId, String name, String app) {
        this.world = world;
        this.time = world.time;
        this.instanceId = instanceId;
        this.name = name;
        this.app = app;
        host = new Host(time);
        Profile profile = new Profile(
                instanceId,
                name,
                Map.of("app", app),
                "1",
                "17",
                Duration.ofSeconds(time.oneOf(List.of(4, 6, 12))),
                Duration.ofMillis(time.oneOf(List.of(100, 3000, 3000))),
                Duration.ofSeconds(time.oneOf(List.of(1, 5))));
        Gates gates = new Gates(this, Runnable::run, true);
        protocol = new AgentProtocol(profile, gates, this, host.nanos());
        oracle = new AgentOracle(world, this, profile);
        hooks = new Hooks(world, this, gates);
        workload = new Workload(world, this, gates);
    }

    void start() {
        time.log(this, () -> "starts, with app=" + app);
        protocol.offer(List.of(OperationCaller.ACTION), host.nanos());
        workload.start();
        tick();
        dialSoon();
    }

    /** The watchdog. */
    private void tick() {
        protocol.tick(host.nanos());
        oracle.ticked(workload.waiting(), hooks.areRunning());
        if (protocol.isFinished()) {
            kill(false);
        }
        long toDeadline = Math.min(protocol.nanosToDeadline(host.nanos()), 100 * Timeline.MILLI);
        host.after(Math.max(toDeadline, Timeline.MILLI / 10), this::tick);
    }

    private void dialSoon() {
        host.after(time.millis(20, 300), () -> {
            Replica node = world.cluster.route();
            if (node == null || cutOffUntil(node) > time.now()) {
                dialSoon();
            } else {
                connection = new Connection(world, this, node);
                protocol.connected(HostLocks.NONE, host.nanos());
            }
        });
    }

    void received(Connection from, byte[] bytes) {
        if (!from.equals(connection)) {
            return;
        }
        ToAgent frame = Wire.parse(ToAgent.parser(), bytes);
        if (!frame.hasPong()) {
            time.log(this, () -> "gets: " + Wire.show(frame.toBuilder().clearClusterId()));
        }
        if (oracle.isStale(frame)) {
            protocol.tick(host.nanos());
            List<Object> before = conduct();
            protocol.received(bytes, host.nanos());
            oracle.heardStale(frame, before.equals(conduct()));
        } else {
            protocol.received(bytes, host.nanos());
            if (protocol.isWelcomed()) {
                oracle.heard(frame);
            }
        }
    }

    /** Everything that obeying a command could change. */
    private List<Object> conduct() {
        return List.of(
                reactions, protocol.nanosToDeadline(host.nanos()), protocol.isReady(host.nanos()), workload.waiting());
    }

    void strayed(byte[] frame) {
        if (connection != null) {
            received(connection, frame);
        }
    }

    void closed(Connection which) {
        if (which.equals(connection)) {
            connection = null;
            protocol.disconnected(host.nanos());
            dialSoon();
        }
    }

    /** Either a relay fails, or an I/O error makes the agent close its socket and dial again. */
    void breakLink() {
        host.after(0, () -> {
            if (connection != null && time.chance(0.4)) {
                connection.breakAtRelay();
            } else if (connection != null) {
                time.log(this, () -> "closes its socket after an I/O error");
                world.holds.lostItsSocket(this, departing);
                connection.closeAtAgent();
                closed(connection);
            }
        });
    }

    void cutOff(List<Replica> nodes, long nanos) {
        time.log(this, () -> "is cut off from " + nodes + " for " + Timeline.seconds(nanos));
        nodes.forEach(node -> cutOffUntil.merge(node, time.now() + nanos, Math::max));
    }

    long cutOffUntil(Replica node) {
        return cutOffUntil.getOrDefault(node, 0L);
    }

    /** SIGTERM: the host works on for a while. */
    void exit() {
        if (!departing) {
            time.log(this, () -> "begins to exit");
            departing = true;
            protocol.exiting(host.nanos());
            host.after(time.millis(0, 5000), () -> kill(false));
        }
    }

    void close() {
        if (!departing) {
            time.log(this, () -> "closes its agent");
            departing = true;
            protocol.close(host.nanos());
        }
    }

    void kill(boolean powerCut) {
        time.log(this, () -> powerCut ? "loses power" : "ends");
        host.die();
        world.holds.died(this, departing);
        if (connection != null && !powerCut) {
            connection.closeAtAgent();
        }
    }

    boolean isAlive() {
        return host.isAlive();
    }

    boolean isSettled() {
        return !departing
                && host.isRunning()
                && protocol.isWelcomed()
                && connection.isLively()
                && protocol.nanosToDeadline(host.nanos()) == Long.MAX_VALUE
                && !hooks.areRunning()
                && !workload.hasSlowWork();
    }

    @Override
    public void send(byte[] frame) {
        reactions++;
        connection.toNode(frame);
    }

    @Override
    public void disconnect(String reason) {
        time.log(this, () -> "hangs up: " + reason);
        connection.closeAtAgent();
        connection = null;
        dialSoon();
    }

    @Override
    public void startHook(HookCall call) {
        reactions++;
        hooks.start(call, thrown -> protocol.hookReturned(call, thrown, host.nanos()));
    }

    @Override
    public void abandonHook(HookCall call) {
        world.reached.add(Situation.HOOK_TIMED_OUT);
    }

    @Override
    public Whereabouts locateHook(HookCall call) {
        return new Whereabouts("hook", List.of());
    }

    @Override
    public void startBody(Job job) {
        reactions++;
        host.after(world.faults.latency(), () -> {
            if (protocol.bodyMayStart(job, host.nanos())) {
                runBody(job);
            }
        });
    }

    private void runBody(Job job) {
        OperationOracle.Run run = world.operations.started(this, job.operationId(), job.part());
        Result result = time.chance(0.05)
                ? Result.failed("it threw")
                : Result.succeeded(job.type().equals("thread-dump") ? Payload.of(new byte[1]) : null);
        host.after(time.millis(0, world.faults.happens(0.15) ? 5000 : 100), () -> {
            run.returned(result.outcome() == Result.Outcome.SUCCEEDED);
            protocol.bodyReturned(job, result, host.nanos());
        });
    }

    @Override
    public void startUpload(Upload upload) {
        Replica node = connection.node;
        host.after(world.faults.latency(), () -> {
            Upload.Ending ending = Upload.Ending.FAILED;
            if (node.host.isRunning() && node.core.leading() && !world.faults.loses()) {
                ending = Upload.Ending.DECLINED;
                if (node.core.wantsPayload(upload.operationId(), instanceId)) {
                    ending = Upload.Ending.STORED;
                    world.reached.add(Situation.RESULT_UPLOADED);
                    node.tell(new Event.Uploaded(upload.operationId(), instanceId));
                }
            }
            protocol.uploadEnded(upload, ending, host.nanos());
        });
    }

    @Override
    public void drainChanged() {
        host.after(time.millis(0, 1), () -> protocol.drainChanged(host.nanos()));
    }

    @Override
    public void declarationsChanged() {
        host.after(0, () -> protocol.declarationsChanged(host.nanos()));
    }

    @Override
    public String toString() {
        return name + "/" + instanceId;
    }
}
