package io.fleetpoint.proto;

/** The paths, headers and limits of the agent link. Its messages are in {@code link.proto}. */
public final class Link {
    public static final String PATH = "/v1/link";

    /** Followed by the operation's id, a slash and the agent's instance id. */
    public static final String RESULTS_PATH = "/v1/link/results/";

    /** On an upload: the SHA-256 of its body, in hex. */
    public static final String CHECKSUM_HEADER = "Fleetpoint-Sha256";

    /** On a follower's answer to the WebSocket handshake: the URL of the leader that it relays to. */
    public static final String LEADER_HEADER = "Fleetpoint-Leader";

    public static final int MAX_FRAME_BYTES = 1 << 20;

    private Link() {}
}
