package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.integrations.webapp.Isolated;
import io.fleetpoint.integrations.webapp.LateLoader;
import io.fleetpoint.integrations.webapp.NarrowSource;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.datasource.AbstractDataSource;

class WeaverIT extends FleetCase {
    static final String FLAG =
            "-javaagent:" + Checkout.ROOT.resolve("integrations/weaver/target/fleetpoint-weaver.jar");
    private static final String ORDERS = "orders=*.Isolated$Orders#pla*";

    static Path home(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    @Test
    void aMethodInAnIsolatedLoaderIsPaused() throws Exception {
        Path ledger = fleet.workspace.path("ledger");
        ChildProcess worker = start(fleet.coordinator.url(), ORDERS, Long.MAX_VALUE);
        worker.await("has begun", () -> Files.exists(ledger));
        awaitIncomplete(worker, "orders", "");
        Fleet.Pause pause = fleet.pause("orders");
        long held = Files.size(ledger);
        fleet.awaitWaiting("orders", 1);
        assertThat(ledger).hasSize(held);
        assertThat(pause.release().at("/agents/0/warnings")).isEmpty();
        worker.await("goes on", () -> Files.size(ledger) > held);
        assertThat(worker.output()).isEmpty();
    }

    @Test
    void aPatternThatHasMatchedNothingRefusesPausesOfItsGateAndOfNoOther() throws Exception {
        ChildProcess worker =
                start(fleet.coordinator.url(), ORDERS + ",com.acme.Typo#run;jdbc;all=*$Orders#*", Long.MAX_VALUE);
        String reason = "nothing has matched com.acme.Typo#run in FLEETPOINT_GATES";
        awaitIncomplete(worker, "orders", reason);

        assertThat(fleet.refusal("orders")).contains(reason).doesNotContain("jdbc");
        assertThat(fleet.refusal("jdbc")).contains("nothing has matched jdbc");
        assertThat(fleetpoint("agents")).contains(reason);
        fleet.assertDrains("all");
    }

    @Test
    void aClassThatHasNotLoadedYetRefusesNoPauseAndIsHeldWhenItLoads() throws Exception {
        ChildProcess worker = startMain(LateLoader.class, "orders=" + Isolated.Orders.class.getName() + "#place");
        worker.await("has begun", () -> worker.output().contains("waiting"));
        Fleet.Pause pause = fleet.pause("orders");

        Files.createFile(fleet.workspace.path("go"));

        fleet.awaitWaiting("orders", 1);
        assertThat(fleet.workspace.path("ledger")).doesNotExist();
        pause.release();
        worker.await("goes on", () -> Files.exists(fleet.workspace.path("ledger")));
    }

    @ParameterizedTest
    @CsvSource({
        "io.fleetpoint.integrations.webapp.Isolated$Orders#palce,nothing has matched",
        "java.util.zip.Adler32#update,nothing has matched",
        "java.io.File#delete,could not weave java.io.File"
    })
    void aClassThatExistsButWillNotBeWovenRefusesPauses(String pattern, String reason) throws Exception {
        ChildProcess worker = startMain(LateLoader.class, "orders=" + pattern);

        awaitIncomplete(worker, "orders", reason);

        assertThat(fleet.refusal("orders")).contains(reason);
    }

    @Test
    void aWrongSettingRefusesAPauseOfEveryGate() throws Exception {
        awaitIncomplete(startMain(LateLoader.class, "orders"), "weaver", "no gates are woven: FLEETPOINT_GATES");
    }

    @Test
    void aDataSourceWithItsOwnConnectionTypeIsGatedWhenCalledByItsClass() throws Exception {
        ChildProcess worker = startMain(NarrowSource.class, "jdbc");
        worker.await("has borrowed", () -> worker.output().contains("borrowed"));
        awaitIncomplete(worker, "jdbc", "");
        fleet.assertWorkIsInside("jdbc");

        Files.createFile(fleet.workspace.path("go"));

        fleet.assertDrains("jdbc");
    }

    /** An empty start waits for a gate that is complete. */
    private void awaitIncomplete(ChildProcess worker, String gate, String start) throws Exception {
        worker.await(
                "reports '" + start + "'",
                () -> fleet.coordinator.rest().gates(fleet.app, gate).stream()
                        .map(state -> state.path("incomplete").asText())
                        .anyMatch(reason -> start.isEmpty() ? reason.isEmpty() : reason.startsWith(start)));
    }

    private ChildProcess startMain(Class<?> main, String gates) throws Exception {
        String path = home(main) + ":" + home(AbstractDataSource.class) + ":" + home(LogFactory.class);
        return launch(fleet.coordinator.url(), gates, List.of("-cp", path, main.getName()));
    }

    private String fleetpoint(String command, String... more) throws Exception {
        List<String> line = Checkout.fleetpoint(command, "-l", "app=" + fleet.app);
        line.addAll(List.of(more));
        return fleet.workspace.run(Map.of("FLEETPOINT_COORDINATOR", fleet.coordinator.url()), line);
    }

    @Test
    void theApplicationGainsNoAccessToTheJdk() throws Exception {
        assertThat(start(fleet.coordinator.url(), ORDERS, 1).awaitSuccess()).isEqualTo("java.lang is open: false\n");
    }

    @Test
    void withNoCoordinatorNothingIsWoven() throws Exception {
        assertThat(start("", ORDERS, 1, "-verbose:class").awaitSuccess())
                .contains("Isolated$Orders")
                .doesNotContain("bytebuddy", "FleetpointBridge");
    }

    @ParameterizedTest
    @CsvSource({"orders,orders' is not http", "http;http,the gate http is given twice", "a=b.C,b.C' is not CLASS#METHOD"
    })
    void aWrongSettingIsNamedAndTheApplicationRunsOn(String gates, String why) throws Exception {
        ChildProcess worker = start(fleet.coordinator.url(), gates, 1);
        assertThat(worker.awaitSuccess()).hasLineCount(2);
        assertThat(worker.err())
                .startsWith("fleetpoint: no gates are woven: FLEETPOINT_GATES: ")
                .contains(why);
    }

    private ChildProcess start(String coordinator, String gates, long orders, String... more) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(more));
        arguments.addAll(
                List.of("-cp", home(Isolated.class).toString(), Isolated.class.getName(), "ledger", "" + orders));
        return launch(coordinator, gates, arguments);
    }

    private ChildProcess launch(String coordinator, String gates, List<String> arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(Jdk.CURRENT.tool("java"), FLAG));
        command.addAll(Jdk.QUICK_START);
        command.addAll(arguments);
        return fleet.workspace.start(
                "worker",
                Map.of(
                        "FLEETPOINT_COORDINATOR",
                        coordinator,
                        "FLEETPOINT_LABELS",
                        "app=" + fleet.app,
                        "FLEETPOINT_GATES",
                        gates),
                command);
    }
}
