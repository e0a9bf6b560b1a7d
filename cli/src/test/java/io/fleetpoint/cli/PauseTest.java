package io.fleetpoint.cli;

import static io.fleetpoint.cli.FakeCoordinator.freeze;
import static io.fleetpoint.cli.FakeCoordinator.hangUp;
import static io.fleetpoint.cli.FakeCoordinator.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.cli.FakeCoordinator.Seen;
import io.fleetpoint.cli.FakeCoordinator.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PauseTest {
    private static final String PAUSE = "POST /v1/pauses";
    private static final String RENEW = "POST /v1/pauses/7/renew";
    private static final String RELEASE = "POST /v1/pauses/7/release";
    private static final String UNTIL_GO = "until [ -e go ] || [ ! -d \"$PWD\" ]; do sleep 0.02; done";
    private static final Step BROKEN = json(409, "{'detail':'b-1 resumed','verdict':'broken'}");
    private static final Step SILENT = json(409, "{'detail':'b-1 is silent','verdict':'unconfirmed'}");
    private static final Step LATE = json(
            409,
            "{'id':'7','detail':'the drain timed out','stragglers':[{'agent':'b-1','gate':'g','thread':'evil\\u001b[2J','ageMillis':2500,'stack':['Slow.run(Slow.java:1)']}]}");

    private final FakeCoordinator fake = new FakeCoordinator();

    @TempDir
    Path dir;

    @BeforeEach
    void answerLikeAHealthyFleet() {
        fake.on(PAUSE, held(60_000)).on(RENEW, held(60_000)).on(RELEASE, receipt("intact"));
    }

    @AfterEach
    void stop() {
        fake.close();
    }

    @Test
    void anIntactHoldExitsWithTheCommandsStatusAndSavesIt() {
        Invocation run = pause(
                        "echo $FLEETPOINT_PAUSE_ID $FLEETPOINT_COORDINATOR > env; exit 3", "--receipt", dir + "/r.json")
                .exits(3);

        assertThat(dir.resolve("env")).hasContent("7 " + fake.url());
        assertThat(dir.resolve("r.json")).content().contains("\"commandExit\" : 3", "\"intact\"");
        assertThat(run.err()).contains("Pause 7: intact");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void argumentsAfterTheDashesReachTheCommandUntouched() throws IOException {
        String file = "@" + Files.writeString(dir.resolve("args"), "expanded");
        List<String> odd = List.of(file, "--help", "--", "a b", "${sys:user.home}", "\"q\"", "", "-l");
        List<String> args = new ArrayList<>(List.of(
                "pause", "-l", "*", "--gate", "g", "--", "sh", "-c", "printf '%s\\n' \"$@\" > \"$0\"", dir + "/seen"));
        args.addAll(odd);

        Invocation.of(fake.url(), args.toArray(String[]::new)).exits(0);

        assertThat(Files.readAllLines(dir.resolve("seen"))).isEqualTo(odd);
    }

    @Test
    void aFailedDrainIsRetriedAsANewRequestAndNeverRunsTheCommand() {
        fake.on(PAUSE, LATE);

        Invocation run = pause("touch ran", "--attempts", "2", "--receipt", dir + "/r.json")
                .exits(75);

        assertThat(dir.resolve("ran")).doesNotExist();
        assertThat(dir.resolve("r.json")).content().contains("\"aborted\"");
        assertThat(run.err())
                .contains("b-1", "at Slow.run(Slow.java:1)", "evil\\u001b[2J")
                .doesNotContain("\033");
        assertThat(fake.seen(PAUSE)).extracting(Seen::key).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aRequestThatGotNoAnswerIsRepeatedUnderItsKey() {
        fake.on(PAUSE, hangUp(), json(503, "{'detail':'no leader'}"), held(60_000));

        pause("true").exits(0);

        List<Seen> sent = fake.seen(PAUSE);
        assertThat(sent)
                .extracting(Seen::key)
                .hasSize(3)
                .doesNotContainNull()
                .containsOnly(sent.get(0).key());
    }

    @Test
    void aPromiseThatWasSpentOnItsWayIsNotActedOn() {
        fake.on(PAUSE, exchange -> {
            Thread.sleep(300);
            held(300).answer(exchange);
        });
        fake.on(RENEW, SILENT, BROKEN);

        pause("touch ran", "--lease", "300ms").exits(75);

        assertThat(dir.resolve("ran")).doesNotExist();
        assertThat(fake.seen(RELEASE)).hasSize(1);
    }

    @Test
    void aBreakIsToldAtOnceAndTheCommandFinishes() throws IOException {
        fake.on(PAUSE, held(1)).on(RENEW, held(1500), BROKEN).on(RELEASE, receipt("broken"));

        Invocation run = pause(UNTIL_GO + "; touch finished");
        await().until(() -> run.err().contains("the hold is broken: b-1 resumed"));
        go();

        run.exits(76);
        assertThat(dir.resolve("finished")).exists();
    }

    @Test
    void aLapseIsToldAtOnceAndAnIntactReceiptForgivesIt() throws IOException {
        fake.on(PAUSE, held(1)).on(RENEW, held(1000), SILENT);

        Invocation run = pause(UNTIL_GO);
        await().until(() -> run.err().contains("the promised time ran out"));
        go();

        assertThat(run.exits(0).err()).contains("b-1 is silent");
    }

    @Test
    void aFrozenNodeIsLeftForTheNext() throws IOException {
        try (FakeCoordinator other = new FakeCoordinator()) {
            fake.on(PAUSE, held(3000)).on(RENEW, freeze()).on(RELEASE, freeze());
            other.on(RENEW, held(60_000)).on(RELEASE, receipt("intact"));

            Invocation run = pause(UNTIL_GO, "--lease", "3s", "--coordinator", fake.url() + "," + other.url());
            await().until(() -> !other.seen(RENEW).isEmpty());
            go();

            run.exits(0);
        }
    }

    @Test
    void termEndsADeafCommandAndItsChildrenThoughRenewalsHang() throws IOException {
        fake.on(PAUSE, held(2000)).on(RENEW, freeze());

        Invocation run = pause(
                        "trap '' TERM; sleep 100 & echo $! > child; wait", "--lease", "2s", "--on-broken", "term")
                .exits(76);

        long child = Long.parseLong(Files.readString(dir.resolve("child")).strip());
        assertThat(ProcessHandle.of(child).flatMap(process -> process.info().command()))
                .isEmpty();
        assertThat(run.err()).contains("ending the command", "exited with 137");
    }

    @Test
    void aSignalIsPassedOnAndTheHoldOutlastsTheCommand() throws IOException {
        Invocation run = pause("exec 2>/dev/null; trap 'touch told' TERM; touch ready; " + UNTIL_GO + "; exit 9");
        await().until(() -> Files.exists(dir.resolve("ready")));

        run.signal("TERM");
        await().until(() -> Files.exists(dir.resolve("told")));
        assertThat(fake.seen(RELEASE)).isEmpty();
        go();

        run.exits(9);
        assertThat(fake.seen(RELEASE)).isNotEmpty();
    }

    @Test
    void someoneElsesReleaseDoesNotVouchForTheCommand() {
        fake.on(RELEASE, json(200, "{'id':'7','verdict':'intact','repeated':true,'agents':[],'ignored':[]}"));

        assertThat(pause("true").exits(76).err()).contains("released the pause before the command had ended");
    }

    @Test
    void aFailedOnResumeHookIsSaidFirstAndHasAnExitStatusOfItsOwn() {
        fake.on(
                RELEASE,
                json(
                        200,
                        "{'id':'7','verdict':'intact','detail':'an onResume hook failed','resumeFailed':true,'agents':[],'ignored':[]}"));

        assertThat(pause("true").exits(77).err()).contains("Pause 7: intact: an onResume hook failed");
        pause("false").exits(1);
    }

    @Test
    void refusedWorkIsOnTheReceiptsFirstLine() {
        fake.on(RELEASE, json(200, "{'id':'7','verdict':'intact','refused':458,'agents':[],'ignored':[]}"));

        assertThat(pause("true").exits(0).err()).contains("Pause 7: intact, but 458 pieces of work REFUSED");
    }

    @Test
    void aFailedDrainFitsOnOneScreenAndShowsTheApplicationsFrames() {
        String stragglers = IntStream.range(0, 64)
                .mapToObj(i -> "{'agent':'b-" + i % 4 + "','gate':'http','thread':'t" + i
                        + "','ageMillis':3000,'stack':['java.base/sun.nio.ch.Net.poll(Net.java)',"
                        + "'org.postgresql.Stream.read(Stream.java)',".repeat(60) + "'shop.Orders.place"
                        + (i < 50 ? 0 : i) + "(Orders.java)']}")
                .collect(Collectors.joining(","));
        fake.on(
                "POST /v1/pauses",
                json(409, "{'detail':'b-0 did not drain','refused':3,'stragglers':[" + stragglers + "]}"));

        String err = pause("true").exits(75).err();
        assertThat(err)
                .contains(
                        "no hold, and 3 pieces of work REFUSED",
                        "at least 49 more",
                        "shop.Orders.place0",
                        "12 more stacks");
        assertThat(err.lines()).hasSizeLessThan(25);
    }

    @Test
    void aReleaseWithoutAReceiptIsUnconfirmed() {
        fake.on(RELEASE, hangUp(), json(404, "{'detail':'no pause 7'}"));

        assertThat(pause("true").exits(76).err()).contains("unconfirmed", "no pause 7");
    }

    @Test
    void aCommandThatCannotStartIsReleased() {
        Invocation run = Invocation.of(fake.url(), "pause", "-l", "*", "--gate", "g", "--", dir + "/missing")
                .exits(127);

        assertThat(run.err()).contains("cannot run");
        assertThat(fake.seen(RELEASE)).isNotEmpty();
    }

    @Test
    void detachPrintsTheIdAndLeavesThePauseHeld() {
        Invocation run = Invocation.of(
                        fake.url(), "pause", "-l", "*", "--gate", "a,b", "--expect", "app=ledger=3", "--detach")
                .exits(0);

        assertThat(run.out()).isEqualTo("7\n");
        assertThat(fake.seen(PAUSE).get(0).body().replaceAll("\\s", ""))
                .isEqualTo("{\"selector\":\"*\",\"gates\":[\"a\",\"b\"],\"expect\":{\"app=ledger\":3}}");
        assertThat(fake.seen(RELEASE)).isEmpty();
    }

    @Test
    void renewAndReleaseExitByTheVerdict() {
        Invocation.of(fake.url(), "renew", "7").exits(0);
        Invocation.of(fake.url(), "release", "7").exits(0);
        fake.on(RENEW, SILENT).on(RELEASE, receipt("unconfirmed"));
        Invocation.of(fake.url(), "renew", "7").exits(76);
        Invocation.of(fake.url(), "release", "7").exits(76);
    }

    @Test
    void wrongUsageStopsNothing() {
        assertThat(pause("true", "--receipt", dir + "/no/r.json").exits(2).err())
                .contains("directory does not exist");
        assertThat(pause("true", "--lease", "10").exits(2).err()).contains("has no unit");
        assertThat(pause("true", "--expect", "app=ledger").exits(2).err()).contains("SELECTOR=N");
        assertThat(pause("true", "stray").exits(2).err()).contains("unexpected argument 'stray'");
        pause("true", "--detach").exits(2);
        pause("true", "--attempts", "0").exits(2);
        Invocation.of(fake.url(), "pause", "-l", "*", "--gate", "g").exits(2);

        assertThat(fake.seen(PAUSE)).isEmpty();
    }

    private Invocation pause(String script, String... options) {
        List<String> args = new ArrayList<>(List.of("pause", "-l", "app=b", "--gate", "g"));
        args.addAll(List.of(options));
        args.addAll(List.of("--", "sh", "-c", "cd \"$0\" || exit; " + script, dir.toString()));
        return Invocation.of(fake.url(), args.toArray(String[]::new));
    }

    private void go() throws IOException {
        Files.createFile(dir.resolve("go"));
    }

    private static Step held(long millis) {
        return json(200, "{'id':'7','state':'held','validForMillis':" + millis + ",'participants':['b-1'],'new':1}");
    }

    private static Step receipt(String verdict) {
        return json(
                200, "{'id':'7','verdict':'" + verdict + "','agents':[{'name':'b-1','verdict':'" + verdict + "'}]}");
    }
}
