package io.fleetpoint.proto;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The digest of checksums, tokens and script hashes. */
public final class Sha256 {
    private Sha256() {}

    public static MessageDigest start() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
