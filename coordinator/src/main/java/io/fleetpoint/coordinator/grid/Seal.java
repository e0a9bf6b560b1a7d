package io.fleetpoint.coordinator.grid;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetpoint.coordinator.peers.ClusterSecret;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Compresses, encrypts and authenticates a value, since Hazelcast's free edition does neither of the last two.
 * Each name has its own AES-GCM key. So a value opens under no other name, and no key nears the number of
 * uses at which random nonces collide. Thread-safe.
 */
final class Seal {
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;

    private final SecureRandom random = new SecureRandom();
    private final ClusterSecret secret;

    Seal(ClusterSecret secret) {
        this.secret = secret;
    }

    byte[] close(String name, byte[] value) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream out = new DeflaterOutputStream(packed, deflater, 4096)) {
                out.write(value);
            }
            byte[] nonce = new byte[NONCE_BYTES];
            random.nextBytes(nonce);
            byte[] sealed = Arrays.copyOf(nonce, NONCE_BYTES + packed.size() + TAG_BYTES);
            cipher(Cipher.ENCRYPT_MODE, name, sealed)
                    .doFinal(packed.toByteArray(), 0, packed.size(), sealed, NONCE_BYTES);
            return sealed;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("every JVM has AES-GCM", e);
        } finally {
            deflater.end();
        }
    }

    /** Empty unless a holder of the secret sealed exactly these bytes under this name. */
    Optional<byte[]> open(String name, byte[] sealed) {
        if (sealed.length < NONCE_BYTES + TAG_BYTES) {
            return Optional.empty();
        }
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(
                cipher(Cipher.DECRYPT_MODE, name, sealed).doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES)))) {
            return Optional.of(in.readAllBytes());
        } catch (IOException | GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    private Cipher cipher(int mode, String name, byte[] sealed) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(secret.derive("grid value " + name), "AES"),
                new GCMParameterSpec(8 * TAG_BYTES, sealed, 0, NONCE_BYTES));
        cipher.updateAAD(name.getBytes(UTF_8));
        return cipher;
    }
}
