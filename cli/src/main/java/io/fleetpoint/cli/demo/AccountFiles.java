package io.fleetpoint.cli.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The bank's files: a folder for each branch, with a file for each account and one for the branch's port. */
record AccountFiles(Path root) {
    static final int ACCOUNTS_PER_BRANCH = 4;
    static final long OPENING_BALANCE = 1000;

    /** Opens the accounts that the branch does not have yet. */
    void open(String branch) throws IOException {
        Files.createDirectories(root.resolve(branch));
        for (int account = 0; account < ACCOUNTS_PER_BRANCH; account++) {
            if (!Files.exists(file(branch, account))) {
                Files.writeString(file(branch, account), entry(OPENING_BALANCE));
            }
        }
    }

    /** Changes a balance, unless that would overdraw it. Only the account's own branch calls this. */
    synchronized boolean add(String branch, int account, long amount) throws IOException {
        long balance = balance(branch, account) + amount;
        if (balance < 0) {
            return false;
        }
        // In place and at a fixed width, so that a reader never finds an empty file.
        Files.writeString(file(branch, account), entry(balance), StandardOpenOption.WRITE);
        return true;
    }

    /** What each branch holds, straight from the files. */
    List<Long> totals(List<String> branches) throws IOException {
        List<Long> totals = new ArrayList<>();
        for (String branch : branches) {
            long total = 0;
            for (int account = 0; account < ACCOUNTS_PER_BRANCH; account++) {
                total += balance(branch, account);
            }
            totals.add(total);
        }
        return totals;
    }

    void announce(String branch, int port) throws IOException {
        Path draft = Files.writeString(root.resolve(branch).resolve("port.new"), Integer.toString(port));
        Files.move(draft, root.resolve(branch).resolve("port"), StandardCopyOption.ATOMIC_MOVE);
    }

    /** The loopback ports of the branches that have announced themselves. */
    List<Integer> ports() throws IOException {
        List<Integer> ports = new ArrayList<>();
        try (Stream<Path> folders = Files.list(root)) {
            for (Path folder : folders.toList()) {
                if (Files.exists(folder.resolve("port"))) {
                    ports.add(Integer.valueOf(Files.readString(folder.resolve("port"))));
                }
            }
        }
        return ports;
    }

    private long balance(String branch, int account) throws IOException {
        return Long.parseLong(Files.readString(file(branch, account)).strip());
    }

    private Path file(String branch, int account) {
        return root.resolve(branch).resolve("account-" + account);
    }

    private static String entry(long balance) {
        return String.format(Locale.ROOT, "%08d\n", balance);
    }
}
