package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThreadDumpIT {
    private static final String AWKWARD_NAME = "idler \u001b[31m<b>";

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void startFleet() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
        Worker first = Worker.launch(workspace, coordinator, "shop-1", "idle idler-a", "idle idler-b", "deadlock");
        Worker.start(workspace, coordinator, "shop-2", "idle " + AWKWARD_NAME);
        first.awaitJoined();
    }

    @Test
    void jsonGroupsEqualStacksAcrossAgentsAndFindsTheDeadlock() throws Exception {
        JsonNode dump = dump("json").json();

        assertThat(Json.column(dump, "agents", "name")).containsExactlyInAnyOrder("shop-1", "shop-2");
        assertThat(dump.required("silent")).isEmpty();
        assertThat(Json.elements(dump, "groups").filter(group -> descents(group) > 0))
                .singleElement()
                .satisfies(idlers -> {
                    assertThat(descents(idlers)).as("the whole stack").isEqualTo(200);
                    assertThat(idlers.required("count").asInt()).isEqualTo(3);
                    assertThat(idlers.required("agents")).isEqualTo(Json.parse("{\"shop-1\":2,\"shop-2\":1}"));
                    assertThat(Json.text(idlers, "state")).isEqualTo("WAITING");
                });
        assertThat(Json.column(dump, "deadlocks", "agent")).containsExactly("shop-1");
        assertThat(dump.at("/deadlocks/0/threads").toString()).contains("left-then-right", "right-then-left");
    }

    @Test
    void textNamesTheDeadlockAndPassesNoControlCharactersOn() throws Exception {
        assertThat(dump("text").out())
                .containsIgnoringCase("deadlock")
                .contains("shop-1", "shop-2", "left-then-right", "right-then-left", "StuckThreads.descend")
                .doesNotContain("\u001b");
    }

    @Test
    void jstackFormatShowsWhoOwnsTheLockThatAThreadWaitsFor() throws Exception {
        String dump = dump("jstack").out();

        Matcher wanted = Pattern.compile("- waiting to lock (<\\w+>)").matcher(threadIn(dump, "left-then-right"));
        assertThat(wanted.find()).as(dump).isTrue();
        assertThat(threadIn(dump, "right-then-left"))
                .contains("java.lang.Thread.State: BLOCKED", "- locked " + wanted.group(1));
        assertThat(dump).contains("Found one Java-level deadlock").doesNotContain("\u001b");
    }

    @Test
    void aFleetCanBeDumpedWhileItIsHeld() {
        HeldPause hold = rest.pause(RestClient.pauseOf("shop"));

        RestResponse dump =
                rest.post("/v1/thread-dumps?selector=app%3Dshop&format=json").expect(200);

        assertThat(Json.column(dump.json(), "agents", "name")).containsExactlyInAnyOrder("shop-1", "shop-2");
        assertThat(rest.get(dump.header("Location")).expect(200).text("type")).isEqualTo("thread-dump");
        rest.releaseIntact(hold.id());
    }

    @Test
    void aFrozenAgentIsNamedAsSilentAtTheDeadline() throws Exception {
        Worker frozen = Worker.start(workspace, coordinator, "frozen-1");
        frozen.process().freeze();

        Map<String, ?> request = Map.of(
                "type", "thread-dump", "selector", "name in (shop-2,frozen-1)", "params", Map.of("timeout", "3s"));
        RestResponse operation = rest.post("/v1/operations?wait=1m", request).expect(200);

        assertThat(operation.text("state")).isEqualTo("partial");
        JsonNode dump = rest.get("/v1/operations/" + operation.text("id") + "/result?format=json")
                .expect(200)
                .json();
        assertThat(Json.column(dump, "agents", "name")).containsExactly("shop-2");
        assertThat(Json.column(dump, "silent", "name")).containsExactly("frozen-1");

        frozen.process().thaw();
        frozen.awaitJoined();
        RestResponse thawed = rest.post("/v1/thread-dumps?selector=app%3Dfrozen&format=json");
        assertThat(Json.column(thawed.expect(200).json(), "agents", "name")).containsExactly("frozen-1");
    }

    private static ChildProcess dump(String format) throws Exception {
        return coordinator
                .cli("thread-dump", "-l", "app=shop", "--format", format)
                .exits(0);
    }

    private static long descents(JsonNode group) {
        return Json.texts(group, "frames").stream()
                .filter(frame -> frame.contains("StuckThreads.descend("))
                .count();
    }

    private static String threadIn(String jstack, String name) {
        int start = jstack.indexOf("\n\"" + name + "\" ");
        assertThat(start).as("the place of %s in %s", name, jstack).isNotNegative();
        return jstack.substring(start, jstack.indexOf("\n\n", start + 1));
    }
}
