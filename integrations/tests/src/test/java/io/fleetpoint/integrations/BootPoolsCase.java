package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.Await;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What also holds where the application has the data sources themselves, and Boot checks their health. */
abstract class BootPoolsCase extends PoolsCase {
    BootPoolsCase(String mode) {
        super(mode);
    }

    @ParameterizedTest
    @CsvSource({
        "transactionAware,springTransaction",
        "transactionAware,managerOfThePool",
        "hikari,managerOfThePool",
        "xa,xa",
        "xa,pooled",
        "druid,byClass",
        "druid,withTimeout",
        "druid,direct",
        "druid,castToDruid"
    })
    void everyOtherWayToBorrowIsInsideUntilItEnds(String source, String way) throws Exception {
        assertInsideUntilClosed(source, way);
    }

    @Test
    void aBorrowFromPostgresqlsOwnDataSourceWaits() throws Exception {
        hold("postgres");
        assertThat(run("postgres", "queueOne")).as("waiting").isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hikari", "router"})
    void healthAnswersInAHoldAndLeavesThePoolAlone(String source) throws Exception {
        fleet.assertDrains(gate(source));
        assertThat(run(source, "health")).isEqualTo("UP");
        hold(source);
        run("any", "stop");
        assertThat(run(source, "health")).isEqualTo("UP");
        assertThat(run(source, "failedConnects")).isEqualTo("0");
    }

    @Test
    void outsideAPauseHealthReportsADatabaseThatIsAway() throws Exception {
        run("any", "stop");
        assertThat(run("dbcp", "health")).isEqualTo("DOWN");
        hold("dbcp");
        assertThat(run("dbcp", "health")).as("the last status, in a hold").isEqualTo("DOWN");
    }

    /** Last, since the gate stays incomplete. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aBorrowThatCannotBeGatedRefusesPauses() throws Exception {
        run("tomcat", "async");
        run("tomcat", "close");
        Await.until(
                "the gate is incomplete",
                () -> !fleet.coordinator
                        .rest()
                        .gates(fleet.app, gate("tomcat"))
                        .get(0)
                        .path("incomplete")
                        .asText()
                        .isEmpty());
        assertThat(fleet.refusal(gate("tomcat"))).contains("getConnectionAsync");
    }
}
