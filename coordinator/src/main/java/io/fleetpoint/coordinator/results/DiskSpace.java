package io.fleetpoint.coordinator.results;

import java.nio.file.Path;

/**
 * The disk that holds the results, at one moment.
 *
 * @param totalBytes 0 if the file system does not say
 */
record DiskSpace(long totalBytes, long usableBytes) {
    static DiskSpace of(Path directory) {
        return new DiskSpace(
                directory.toFile().getTotalSpace(), directory.toFile().getUsableSpace());
    }
}
