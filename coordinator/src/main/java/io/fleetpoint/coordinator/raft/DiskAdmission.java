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

/**
 * Decides when this node's disk may take part in Raft. Raft trusts a node to remember its votes and records,
 * and an empty disk cannot tell a first start from having forgotten them. So it stays out until it is either
 * a founder, one of a full set of disks that were empty at the same moment, or invited by a leader that has
 * first struck the node from the group.
 */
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

    static boolean isAdmitted(Disk disk) {
        return disk.getFoundersCount() > 0;
    }

    Disk disk() {
        return disk;
    }

    /**
     * Admits this disk if the peers' answers make it a founder.
     *
     * @param before the answers of the round that ended before this one began. Two equal rounds prove that
     *     there was one moment at which all the answers held
     */
    synchronized void admitIfFounder(List<Disk> before, List<Disk> answers) throws IOException {
        if (isAdmitted(disk)) {
            return;
        }
        List<Disk> admitted = answers.stream().filter(DiskAdmission::isAdmitted).toList();
        if (!admitted.isEmpty()) {
            List<String> founders = admitted.get(0).getFoundersList();
            if (founders.contains(disk.getId())) {
                store(disk.toBuilder().addAllFounders(founders).build());
            }
        } else if (answers.size() == disk.getNodeIdsCount() - 1 && answers.equals(before)) {
            List<String> founders = Stream.concat(Stream.of(disk), answers.stream())
                    .sorted(Comparator.comparing(Disk::getNodeId))
                    .map(Disk::getId)
                    .toList();
            store(disk.toBuilder().addAllFounders(founders).build());
        }
    }

    /** An invitation names the disk, so one that comes late cannot admit that disk's successor. */
    synchronized void admitIfInvited(Disk invitation) throws IOException {
        if (!isAdmitted(disk) && invitation.getId().equals(disk.getId())) {
            store(disk.toBuilder()
                    .addAllFounders(invitation.getFoundersList())
                    .setInvited(true)
                    .build());
        }
    }

    private void store(Disk changed) throws IOException {
        DurableFiles.write(file, changed.toByteArray());
        disk = changed;
    }
}
