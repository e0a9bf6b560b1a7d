package io.fleetpoint.integrations;

class StarterPoolsIT extends BootPoolsCase {
    StarterPoolsIT() {
        super("starter");
    }
}
