package io.fleetpoint.system.support;

import io.fleetpoint.harness.process.Jdk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A private certificate authority, made with the JDK's keytool. Its files are PEM: {@code NAME.crt} and {@code NAME.key}. */
public final class CertificateAuthority {
    private static final String PASSWORD = "for-tests";

    private final TestWorkspace workspace;
    private final Path folder;

    public CertificateAuthority(TestWorkspace workspace, String name) throws Exception {
        this.workspace = workspace;
        folder = Files.createDirectories(workspace.directory().resolve(name));
        generate("ca", "-ext", "bc:c");
    }

    /** The alternative names are as keytool takes them, such as {@code ip:127.0.0.1,dns:a}. */
    public CertificateAuthority issue(String name, String alternativeNames) throws Exception {
        generate(name, "-signer", "ca", "-ext", "san=" + alternativeNames);
        return this;
    }

    public String file(String name) {
        return folder.resolve(name).toString();
    }

    public Path folder() {
        return folder;
    }

    private void generate(String name, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Jdk.CURRENT.tool("keytool"),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keystore",
                file("store"),
                "-storepass",
                PASSWORD,
                "-alias",
                name,
                "-dname",
                "CN=" + name,
                "-keyalg",
                "EC",
                "-startdate",
                "-1d",
                "-validity",
                "3"));
        command.addAll(List.of(options));
        workspace.start("keytool", command).exits(0);
        KeyStore store = KeyStore.getInstance(new File(file("store")), PASSWORD.toCharArray());
        Certificate certificate = store.getCertificate(name);
        write(name + ".crt", "CERTIFICATE", certificate.getEncoded());
        write(
                name + ".key",
                "PRIVATE KEY",
                store.getKey(name, PASSWORD.toCharArray()).getEncoded());
    }

    private void write(String name, String kind, byte[] bytes) throws IOException {
        Files.writeString(
                folder.resolve(name),
                "-----BEGIN " + kind + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + kind
                        + "-----\n");
    }
}
