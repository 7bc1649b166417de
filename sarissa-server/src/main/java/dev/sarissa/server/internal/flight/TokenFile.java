package dev.sarissa.server.internal.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The token that a server made for itself, in a file that only its user can read. The file is named after the server's
 * address, and the server holds a lock beside it. So a client can tell the file of a running server from one that a
 * killed server left, whose port anyone may have taken since. The lock has a file of its own because a process loses its
 * locks on a file whenever it closes that file anywhere, as it would after reading the token.
 */
public record TokenFile(Path path, FileChannel lock) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TokenFile.class);

    private static final String DIRECTORY_VARIABLE = "SARISSA_TOKEN_DIR";
    private static final int TOKEN_BYTES = 16;

    public static String newToken() {
        byte[] secret = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }

    /** Python goes by {@code HOME} too, which the JVM's own idea of the home directory ignores. */
    public static Path defaultDirectory() {
        String given = Objects.requireNonNullElse(System.getenv(DIRECTORY_VARIABLE), "");
        if (!given.isEmpty()) {
            return Path.of(given);
        }
        Path home = Path.of(Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")));
        if (!home.isAbsolute()) {
            throw unusable("This user has no home directory for the server's token.");
        }
        return home.resolve(".sarissa/tokens");
    }

    /** Writes the file of a server that is already listening at this loopback address. */
    public static TokenFile write(Path directory, InetAddress address, int port, String token) {
        String host = address instanceof Inet6Address ? "ipv6" : address.getHostAddress();
        Path path = directory.toAbsolutePath().resolve("%s-%s-%s".formatted(host, port, loopbackId()));
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(
                        directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            checkClosed(directory, Set.of(GROUP_WRITE, OTHERS_WRITE));
            // A client looks at the lock first, so it never takes an earlier server's token for this one's.
            replace(path, token + "\n");
            return new TokenFile(path, lock(lockPath(path)));
        } catch (IOException | UnsupportedOperationException e) {
            throw unusable("Cannot write the server's token to %s (%s).".formatted(path, e));
        }
    }

    /** Machines and containers may share a home directory, but each has a loopback of its own. Linux tells them apart. */
    private static String loopbackId() {
        CRC32 id = new CRC32();
        try {
            id.update(Files.readAllBytes(Path.of("/proc/sys/kernel/random/boot_id")));
            id.update(Files.readSymbolicLink(Path.of("/proc/self/ns/net"))
                    .toString()
                    .getBytes(UTF_8));
        } catch (IOException e) {
            LOG.debug("This system does not name its loopback.", e);
        }
        return HexFormat.of().toHexDigits((int) id.getValue());
    }

    private static void replace(Path file, String content) throws IOException {
        Path draft = draft(file);
        try {
            checkClosed(draft, Set.of(GROUP_READ, OTHERS_READ, GROUP_WRITE, OTHERS_WRITE));
            Files.move(Files.writeString(draft, content), file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** A new file is locked before it is named, so a client that is testing the old one cannot be in the way. */
    private static FileChannel lock(Path file) throws IOException {
        Path draft = draft(file);
        FileChannel channel = FileChannel.open(draft, WRITE);
        try {
            channel.lock();
            Files.move(draft, file, ATOMIC_MOVE);
            return channel;
        } catch (IOException e) {
            channel.close();
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    private static Path draft(Path file) throws IOException {
        return Files.createTempFile(
                Objects.requireNonNull(file.getParent()),
                ".",
                "",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    /** Some file systems ignore the mode that a file is made with. */
    private static void checkClosed(Path file, Set<PosixFilePermission> forbidden) throws IOException {
        Set<PosixFilePermission> mode = Files.getPosixFilePermissions(file);
        if (!Collections.disjoint(mode, forbidden)) {
            throw unusable("Other users could reach the server's token, since %s has the mode %s."
                    .formatted(file, PosixFilePermissions.toString(mode)));
        }
    }

    private static InvalidInputException unusable(String reason) {
        return new InvalidInputException(
                "%s Set %s to a directory of your own, or give a token.".formatted(reason, DIRECTORY_VARIABLE));
    }

    private static Path lockPath(Path path) {
        return path.resolveSibling(path.getFileName() + ".lock");
    }

    /** Must come before the server gives up its port, after which these names may be another server's. */
    @Override
    public void close() {
        try (lock) {
            Files.deleteIfExists(lockPath(path));
            Files.deleteIfExists(path);
        } catch (IOException e) {
            LOG.debug("Left {}, whose token is now worthless.", path, e);
        }
    }
}
