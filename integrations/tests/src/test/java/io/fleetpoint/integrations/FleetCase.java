package io.fleetpoint.integrations;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test an app of its own. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class FleetCase {
    Fleet fleet;

    @BeforeEach
    void openFleet() throws Exception {
        fleet = new Fleet();
    }

    @AfterEach
    void closeFleet() {
        fleet.close();
    }
}
