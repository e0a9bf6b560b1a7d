package io.fleetpoint.cli.client;

import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.proto.Text;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.UnaryOperator;

/** Checks a downloaded file against the checksum that its worker took. */
public final class Checksums {
    private Checksums() {}

    /** Makes a sink fail unless its bytes are one of the files in the report. */
    public static UnaryOperator<Sink> of(Report report) {
        return sink -> body -> {
            try {
                MessageDigest digest = MessageDigest.getInstance("SHA-256");
                long length = sink.accept(new DigestInputStream(body, digest));
                String sum = HexFormat.of().formatHex(digest.digest());
                if (report.agents().stream()
                        .noneMatch(agent -> sum.equals(agent.facts().get("sha256")))) {
                    throw new Failure("the " + Text.bytes(length) + " that arrived do not match the worker's checksum");
                }
                return length;
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException("every JVM has SHA-256", e);
            }
        };
    }
}
