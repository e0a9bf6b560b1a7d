package io.fleetpoint.integrations;

class LibraryPoolsIT extends PoolsCase {
    LibraryPoolsIT() {
        super("library");
    }
}
