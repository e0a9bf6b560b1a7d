package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.examples.lab.Coordinator;
import io.fleetpoint.examples.lab.Lab;
import io.fleetpoint.examples.lab.Program;
import io.fleetpoint.integrations.webapp.Isolated;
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
    static final String FLAG = "-javaagent:" + Lab.CHECKOUT.resolve("integrations/weaver/target/fleetpoint-weaver.jar");
    private static final String ORDERS = "orders=*.Isolated$Orders#pla*";

    static Path home(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    @Test
    void aMethodInAnIsolatedLoaderIsPaused() throws Exception {
        Path ledger = fleet.lab.path("ledger");
        Program worker = start(fleet.coordinator.url(), ORDERS, Long.MAX_VALUE);
        worker.await("has begun", () -> Files.exists(ledger));
        Fleet.Pause pause = fleet.pause("orders");
        long held = Files.size(ledger);
        fleet.awaitWaiting("orders", 1);
        assertThat(ledger).hasSize(held);
        assertThat(pause.release().at("/agents/0/warnings")).isEmpty();
        worker.await("goes on", () -> Files.size(ledger) > held);
        assertThat(worker.output()).isEmpty();
    }

    @Test
    void aPatternThatHasMatchedNothingShowsInTheAgentsAndInTheReceipt() throws Exception {
        Program worker = start(fleet.coordinator.url(), ORDERS + ",com.acme.Typo#run;jdbc", Long.MAX_VALUE);
        String warning = "nothing has matched com.acme.Typo#run";
        worker.await(
                "has matched one pattern",
                () -> fleet.coordinator.gates(fleet.app, "orders").stream()
                        .anyMatch(gate -> gate.path("warning").asText().equals(warning)));
        assertThat(fleetpoint("agents")).contains(warning + ")", "jdbc (nothing has matched jdbc)");
        assertThat(fleetpoint("pause", "--gate", "orders", "--drain-timeout", "30s", "--", "true"))
                .contains("gate orders: " + warning)
                .doesNotContain("jdbc");
    }

    @Test
    void aDataSourceWithItsOwnConnectionTypeIsGatedThroughItsInterfaceAndSaysSo() throws Exception {
        String path = home(NarrowSource.class) + ":" + home(AbstractDataSource.class) + ":" + home(LogFactory.class);
        Program worker = fleet.lab.start(
                "worker",
                Map.of("FLEETPOINT_COORDINATOR", fleet.coordinator.url(), "FLEETPOINT_LABELS", "app=" + fleet.app),
                List.of(
                        System.getProperty("java.home") + "/bin/java",
                        FLAG,
                        "-cp",
                        path,
                        NarrowSource.class.getName()));
        worker.await("has borrowed", () -> worker.output().contains("borrowed"));
        fleet.assertWorkIsInside("jdbc");
        worker.await(
                "warns",
                () -> fleet.coordinator
                        .gates(fleet.app, "jdbc")
                        .get(0)
                        .path("warning")
                        .asText()
                        .endsWith("NarrowSource#getConnection: only calls through its interface are gated"));
    }

    private String fleetpoint(String command, String... more) throws Exception {
        List<String> line = Coordinator.fleetpoint(command, "-l", "app=" + fleet.app);
        line.addAll(List.of(more));
        return fleet.lab.run(Map.of("FLEETPOINT_COORDINATOR", fleet.coordinator.url()), line);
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
        assertThat(start(fleet.coordinator.url(), gates, 1).awaitSuccess())
                .startsWith("fleetpoint: no gates are woven: FLEETPOINT_GATES: ")
                .contains(why)
                .hasLineCount(2);
    }

    private Program start(String coordinator, String gates, long orders, String... more) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", FLAG));
        command.addAll(Lab.QUICK_START);
        command.addAll(List.of(more));
        command.addAll(
                List.of("-cp", home(Isolated.class).toString(), Isolated.class.getName(), "ledger", "" + orders));
        return fleet.lab.start(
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
