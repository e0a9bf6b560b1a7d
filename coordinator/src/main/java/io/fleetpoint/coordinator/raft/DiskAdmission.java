package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.disk.DurableFiles;
import io.fleetpoint.coordinator.log.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The file that holds this disk's id and whether it is admitted. {@link AdmissionRules} decides each change. */
final class DiskAdmission {
    private final Path file;
    private volatile Disk disk;

    DiskAdmission(Path directory, String nodeId, List<String> nodeIds) throws IOException {
        file = Files.createDirectories(directory).resolve("disk");
        if (Files.notExists(file)) {
            requireNoLog(directory);
            Disk fresh = Disk.newBuilder()
                    .setId(UUID.randomUUID().toString())
                    .setNodeId(nodeId)
                    .addAllNodeIds(nodeIds)
                    .build();
            DurableFiles.write(file, fresh.toByteArray());
        }
        disk = Disk.parseFrom(Files.readAllBytes(file));
        if (!disk.getNodeId().equals(nodeId) || !disk.getNodeIdsList().equals(nodeIds)) {
            throw new IOException(file + " is damaged, or is another node's");
        }
    }

    private static void requireNoLog(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            if (entries.anyMatch(Files::isDirectory)) {
                throw new IOException(directory + " holds a log that is not this cluster's");
            }
        }
    }

    

    Disk disk() {
        return disk;
    }

    synchronized void admitIfFounder(List<Disk> previousAnswers, List<Disk> answers) throws IOException {
store(AdmissionRules.afterRound(disk, previousAnswers, answers));
}

synchronized void admitIfInvited(Disk invitation) throws IOException {
store(AdmissionRules.afterInvitation(disk, invitation));
}

/** A change is durable before any peer can hear of it. */
private void store(Disk next) throws IOException {
if (!next.equals(disk)) {
DurableFiles.write(file, next.toByteArray());
disk = next;
}
    }
}
