package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.peers.Address;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Where Fleetpoint departs from Ratis's defaults, and why. */
final class RatisTuning {
    private static final TimeDuration NEVER = TimeDuration.valueOf(20, TimeUnit.DAYS);

    private RatisTuning() {}

    static RaftProperties forLoneNode(Path directory, SnapshotPolicy snapshots) {
        RaftProperties properties = common(directory, snapshots, new Address("127.0.0.1", 0));
        // With no rival there is nobody to wait for, and nobody to make way for after a long JVM pause.
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(1));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(5));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, NEVER);
        return properties;
    }

    static RaftProperties forCluster(Path directory, SnapshotPolicy snapshots, Address own) {
        RaftProperties properties = common(directory, snapshots, own);
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(1000));
        return properties;
    }

    private static RaftProperties common(Path directory, SnapshotPolicy snapshots, Address own) {
        RaftProperties properties = new RaftProperties();
        storage(properties, directory, snapshots);
        timing(properties);
        GrpcConfigKeys.Server.setHost(properties, own.host());
        GrpcConfigKeys.Server.setPort(properties, own.port());
        // Epoll would unpack a native library into the temp folder at every start.
        GrpcConfigKeys.setUseEpoll(properties, false);
        return properties;
    }

    private static void storage(RaftProperties properties, Path directory, SnapshotPolicy snapshots) {
        RaftServerConfigKeys.setStorageDir(properties, List.of(directory.toFile()));
        // Without the commit index on disk, a wiped node and a stale one can elect a leader that lacks records.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, true);
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("4MB"));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf("1MB"));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, snapshots.entries());
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 2);
        // Every start then recovers as a start after a crash does.
        RaftServerConfigKeys.Snapshot.setTriggerWhenStopEnabled(properties, false);
    }

    private static void timing(RaftProperties properties) {
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(300));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(600));
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, millis(0));
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,10, 100ms,1000000");
        // Ratis would shut itself down after a JVM pause of a minute.
        RaftServerConfigKeys.setCloseThreshold(properties, NEVER);
        // No append is ever retried, so remembering replies only costs memory.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(5000));
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
