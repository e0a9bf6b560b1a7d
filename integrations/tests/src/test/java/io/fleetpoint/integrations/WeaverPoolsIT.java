package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class WeaverPoolsIT extends BootPoolsCase {
    WeaverPoolsIT() {
        super("weaver");
    }

    @Override
    String gate(String source) {
        return "jdbc";
    }

    @Override
    boolean isOnClassPath(String entry) {
        return !entry.matches(".*(/fleetpoint-[^/]*\\.jar|/target/classes/?)");
    }

    @Override
    List<String> options() {
        return List.of(WeaverIT.FLAG, "-Dfleetpoint.gates=jdbc");
    }

    @Test
    void aPoolsConnectionKeepsItsClass() throws Exception {
        assertInsideUntilClosed("dbcp", "castToDbcp");
    }

    @Test
    void aDriversConnectionThatIsKeptFailsNoDrainAndIsWarnedOf() throws Exception {
        open("any", "driverManager");
        assertThat(fleet.pause("jdbc").release().at("/agents/0/warnings").toString())
                .contains("DriverManager");
    }
}
