package io.fleetpoint.system;

import static io.fleetpoint.system.Holds.LONG_ENOUGH_TO_WRITE;
import static io.fleetpoint.system.Holds.assertNoWorkSince;
import static io.fleetpoint.system.Holds.assertPausable;
import static io.fleetpoint.system.Holds.assertRefusedWhileItWrites;
import static io.fleetpoint.system.harness.Patience.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Proxy;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker that the coordinator cannot hear may still be writing, so no pause goes ahead without it. */
@Tag("real-parts")
class CutOffWorkersIT {
    @RegisterExtension
    static final Lab lab = new Lab();

    private static Coordinator coordinator;
    private static Rest rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = Coordinator.start(lab);
        rest = coordinator.rest();
    }

    @Test
    void aWorkerThatIsCutOffRefusesPausesUntilItReturnsThoughOthersJoinOnItsHost() throws Exception {
        Proxy proxy = lab.proxy(coordinator);
        Worker cutOff = Worker.setUp(lab, coordinator, "cut-1").through(proxy).start("enter");

        proxy.cut();
        rest.awaitAgent("cut-1", "lost");
        Worker neighbour = Worker.start(lab, coordinator, "cut-2", "enter");

        assertThat(assertRefusedWhileItWrites(rest, cutOff, LONG_ENOUGH_TO_WRITE))
                .contains("cut-1", "lost", "fleetpoint forget cut-1")
                .containsPattern("since \\S*\\d")
                .doesNotContain("cut-2");
        assertThat(coordinator.pause("cut", "touch ran").exits(75).err()).contains("fleetpoint forget cut-1");
        assertThat(lab.directory().resolve("ran")).doesNotExist();
        proxy.restore();
        assertPausable(rest, cutOff.awaitJoined(), neighbour);
    }

    @Test
    void aNamesakeInTheSameAppDoesNotStandInForAWorkerThatIsCutOff() throws Exception {
        Proxy proxy = lab.proxy(coordinator);
        Worker cutOff = Worker.setUp(lab, coordinator, "twin-1").through(proxy).start("enter");
        proxy.cut();
        rest.awaitAgent("twin-1", "lost");

        Worker namesake =
                Worker.setUp(lab, coordinator, "twin-2").calling("twin-1").start("enter");

        assertRefusedWhileItWrites(rest, cutOff, LONG_ENOUGH_TO_WRITE);
        proxy.restore();
        rest.awaitRoster("twin", "twin-1 connected", "twin-1 connected");
        assertPausable(rest, cutOff, namesake);
    }

    @Test
    void anotherAppsAgentWithAConfinedTokenEvictsNobodyByTakingAName() throws Exception {
        Path tokens = Files.writeString(lab.directory().resolve("tokens.yaml"), """
            tokens:
              - {name: admin, role: admin, token: the-token-of-the-admin}
              - {name: billing, role: agent, token: the-token-of-billing, selector: app=billing}
              - {name: search, role: agent, token: the-token-of-search, selector: app=search}
            """);
        Coordinator guarded =
                new Coordinator(lab, "--tokens", tokens.toString()).launch().awaitReady();
        Rest admin = new Rest(guarded.url(), "the-token-of-the-admin");
        Proxy proxy = lab.proxy(guarded);
        Worker.Setup billing =
                Worker.setUp(lab, guarded, "billing-1").seenBy(admin).with("FLEETPOINT_TOKEN", "the-token-of-billing");
        Worker cutOff = billing.calling("web-0").through(proxy).launch("enter");
        Worker.setUp(lab, guarded, "billing-2")
                .seenBy(admin)
                .with("FLEETPOINT_TOKEN", "the-token-of-billing")
                .start();
        cutOff.awaitJoined();
        proxy.cut();
        admin.awaitAgent("web-0", "lost");

        Worker.setUp(lab, guarded, "search-1")
                .seenBy(admin)
                .with("FLEETPOINT_TOKEN", "the-token-of-search")
                .calling("web-0")
                .start();

        assertThat(assertRefusedWhileItWrites(admin, cutOff, LONG_ENOUGH_TO_WRITE))
                .contains("web-0");
    }

    @Test
    void aWorkerThatLingersAfterSigtermIsNotTakenForGoneWhenItsLoadBalancerRestarts() throws Exception {
        Proxy proxy = lab.proxy(coordinator);
        Worker staying = Worker.launch(lab, coordinator, "linger-1", "enter");
        Worker leaving =
                Worker.setUp(lab, coordinator, "linger-2").through(proxy).start("enter", "slow-shutdown");
        leaving.process().terminate();
        leaving.process().awaitOutput("shutdown has begun");
        assertPausable(rest, staying.awaitJoined(), leaving);

        proxy.cut();
        until("the link is missed", () -> !rest.roster("linger").contains("linger-2 connected"));

        assertRefusedWhileItWrites(rest, leaving, Duration.ofSeconds(2));
        proxy.restore();
        assertPausable(rest, staying, leaving.awaitJoined());
        leaving.process().send("proceed");
        leaving.process().exits(128 + 15);
        rest.awaitRoster("linger", "linger-1 connected");
        assertPausable(rest, staying);
    }

    @Test
    void aCoordinatorOnAnEmptiedDirectoryHoldsEveryRunningWorkerForACallerWhoRetries() throws Exception {
        Coordinator emptied = Coordinator.start(lab);
        Worker[] workers = new Worker[4];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = Worker.launch(lab, emptied, "fleet-" + i, "enter");
        }
        Stream.of(workers).forEach(Worker::awaitJoined);
        String earlier = assertPausable(emptied.rest(), workers);

        emptied.wipe();
        Rest fresh = emptied.withDefaultRedialWait().launch().awaitReady().rest();
        Hold hold = Hold.of(until(
                "a hold", () -> fresh.post("/v1/pauses", Rest.pauseOf("fleet")), answer -> answer.status() == 201));

        assertNoWorkSince(hold.fromNanos(), LONG_ENOUGH_TO_WRITE, workers);
        assertThat(hold.participants()).hasSameSizeAs(workers);
        fresh.post("/v1/pauses/" + earlier + "/release").problem(404);
        fresh.releaseIntact(hold.id());
    }
}
