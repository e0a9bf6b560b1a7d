package io.fleetpoint.cli.client;

import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.proto.Sha256;
import io.fleetpoint.proto.Text;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.UnaryOperator;

/** Checks a downloaded file against the checksum that its worker took. */
public final class Checksums {
    private Checksums() {}

    /** Makes a sink fail unless its bytes are one of the files in the report. */
    public static UnaryOperator<Sink> of(Report report) {
        return sink -> body -> {
            MessageDigest digest = Sha256.start();
            long length = sink.accept(new DigestInputStream(body, digest));
            String sum = HexFormat.of().formatHex(digest.digest());
            if (report.agents().stream()
                    .noneMatch(agent -> sum.equals(agent.facts().get("sha256")))) {
                throw new Failure("the " + Text.bytes(length) + " that arrived do not match the worker's checksum");
            }
            return length;
        };
    }
}
