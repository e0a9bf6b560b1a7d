package io.fleetpoint.coordinator.access;

import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.proto.Sha256;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tokens in force. Only their digests are kept. Any thread may use it. */
public final class Tokens {
    private final boolean required;
    private volatile Map<String, Bearer> byName = Map.of();

    /** One token. */
    public static final class Bearer {
        public static final Bearer ANYONE = new Bearer(Permissions.ALL, "");

        private final Permissions permissions;
        private final byte[] digest;

        public Bearer(Permissions permissions, String token) {
            this.permissions = permissions;
            this.digest = digestOf(token);
        }

        public Permissions permissions() {
            return permissions;
        }

        private boolean isSameAs(Bearer other) {
            return permissions.role() == other.permissions.role()
                    && permissions.scope().isWithin(other.permissions.scope())
                    && other.permissions.scope().isWithin(permissions.scope())
                    && MessageDigest.isEqual(digest, other.digest);
        }
    }

    private Tokens(boolean required) {
        this.required = required;
    }

    /** Everyone is an admin. */
    public static Tokens none() {
        return new Tokens(false);
    }

    public static Tokens of(List<Bearer> bearers) {
        Tokens tokens = new Tokens(true);
        tokens.replace(bearers);
        return tokens;
    }

    public boolean areRequired() {
        return required;
    }

    /** A token that is unchanged keeps its bearer, and with that its links and streams. */
    public void replace(List<Bearer> bearers) {
        Map<String, Bearer> next = new HashMap<>();
        for (Bearer bearer : bearers) {
            Bearer old = byName.get(bearer.permissions.name());
            next.put(bearer.permissions.name(), old != null && old.isSameAs(bearer) ? old : bearer);
        }
        byName = next;
    }

    /** Compares the whole of every digest, so that its time says nothing of a near miss. */
    public @Nullable Bearer find(String token) {
        byte[] shown = digestOf(token);
        Bearer found = null;
        for (Bearer bearer : byName.values()) {
            found = MessageDigest.isEqual(shown, bearer.digest) ? bearer : found;
        }
        return found;
    }

    /** Whether a token that was accepted earlier is still in force, unchanged. */
    public boolean isStillValid(Bearer bearer) {
        return !required || bearer.equals(byName.get(bearer.permissions.name()));
    }

    private static byte[] digestOf(String token) {
        return Sha256.start().digest(token.getBytes(StandardCharsets.UTF_8));
    }
}
