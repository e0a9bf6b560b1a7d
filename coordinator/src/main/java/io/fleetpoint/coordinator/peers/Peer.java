package io.fleetpoint.coordinator.peers;

/** One node of a cluster, with its Raft and Hazelcast ports. Its REST address is in the log. */
public record Peer(String id, Address raft, Address grid) {}
