package io.fleetpoint.coordinator.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** What every node of a cluster knows. It is only ever used through keys derived from it, and never printed. */
public final class ClusterSecret {
    private static final String HMAC = "HmacSHA256";

    private final byte[] secret;

    public ClusterSecret(String secret) {
        this.secret = ("fleetpoint " + secret).getBytes(UTF_8);
    }

    /** 32 bytes that are the same on every node, and say nothing of the secret or of another purpose's key. */
    public byte[] derive(String purpose) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(secret, HMAC));
            return mac.doFinal(purpose.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JVM has " + HMAC, e);
        }
    }
}
