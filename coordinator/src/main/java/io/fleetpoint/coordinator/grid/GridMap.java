package io.fleetpoint.coordinator.grid;

/**
 * The grid's maps, whose names are Hazelcast's names for them. Each has a limit on the number and the size of its
 * entries. Hazelcast's own limit in bytes bounds nothing, since it evicts one entry for each that is put, however much
 * larger.
 */
enum GridMap {
    /** The start of each value, which for most reports is all of it. There is room for the whole history. */
    HEADS(14_000, 1 << 10),
    /** The rest of longer values. */
    PAGES(3_500, 8 << 10),
    /** Holds one entry, the fleet. */
    VIEW(HazelcastConfig.PARTITIONS, 4 << 20);

    final int entries;
    final int entryBytes;

    GridMap(int entries, int entryBytes) {
        this.entries = entries;
        this.entryBytes = entryBytes;
    }
}
