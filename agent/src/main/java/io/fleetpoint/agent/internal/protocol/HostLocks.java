package io.fleetpoint.agent.internal.protocol;

import java.util.List;

/**
 * What an agent knows of the lock files on its host, each of which a process holds until it dies.
 *
 * @param own the secret in this process's files; empty if it could make none
 * @param freed the secrets in the files that nobody holds
 */
public record HostLocks(String own, List<String> freed) {
    public static final HostLocks NONE = new HostLocks("", List.of());
}
