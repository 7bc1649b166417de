package dev.sarissa.internal.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Allows for the ways in which a mounted file system differs from a local disk. */
final class Mount {
    private static final Logger LOG = LoggerFactory.getLogger(Mount.class);

    /** Java gives EPERM, ENOTSUP and ENOSYS only as their texts. */
    private static final Pattern UNSUPPORTED = Pattern.compile("not (permitted|supported|implemented)");

    private Mount() {}

    interface Lookup<T> {
        T at(Path path) throws IOException;
    }

    /**
     * Runs a lookup, and throws {@link NoSuchFileException} only if the server lacks the path too.
     *
     * <p>An NFS client remembers that a name was absent until it next fetches the attributes of its directory:
     *
     * <ol>
     *   <li>This machine finds no root of version 8.
     *   <li>Another machine commits version 8.
     *   <li>For up to a minute, this machine is still told that there is none.
     * </ol>
     *
     * Close-to-open consistency fetches them whenever the directory is opened. So it is opened, and asked again.
     */
    static <T> T lookUp(Path path, Lookup<T> lookup) throws IOException {
        try {
            return lookup.at(path);
        } catch (NoSuchFileException perhapsStale) {
            reopenDirectory(path);
            return lookup.at(path);
        }
    }

    private static void reopenDirectory(Path path) throws IOException {
        Path directory = path.getParent();
        try {
            if (directory != null) {
                open(directory).close();
            }
        } catch (AccessDeniedException e) {
            LOG.trace("{} can be searched but not opened", directory, e);
        }
    }

    static FileChannel open(Path path) throws IOException {
        return lookUp(path, found -> FileChannel.open(found, READ));
    }

    /** Every read of a table asks for a next root that is absent, so this spares the first of the two exceptions. */
    static BasicFileAttributes attributes(Path path) throws IOException {
        if (!Files.exists(path)) {
            reopenDirectory(path);
        }
        return Files.readAttributes(path, BasicFileAttributes.class);
    }

    /** Like {@link Files#exists}, it is false if the file system cannot say. */
    private static boolean exists(Path path) {
        try {
            attributes(path);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Refuses a directory, which need not exist yet, on a file system without hard links. It leaves nothing behind. */
    static void checkLinks(Path directory) {
        Path existing = directory;
        for (Path parent = existing.getParent();
                parent != null && !Files.exists(existing);
                parent = parent.getParent()) {
            existing = parent;
        }
        Path file = PartialWrites.nameless(existing.resolve("probe"));
        Path link = PartialWrites.nameless(file);
        try {
            Files.createFile(file);
        } catch (IOException e) {
            LOG.debug("Cannot write in {}. The table's first write will say why.", existing, e);
            return;
        }
        try {
            Files.createLink(link, file);
        } catch (NoSuchFileException | FileAlreadyExistsException e) {
            LOG.debug("A cleanup removed {}, or the link was sent twice.", file, e);
        } catch (IOException e) {
            throw lacksLinks(e)
                    ? new InvalidInputException(noLinks(directory), e)
                    : FileErrors.cannot("make a hard link in", existing, e);
        } finally {
            LocalStore.discard(link);
            LocalStore.discard(file);
        }
    }

    private static boolean lacksLinks(IOException failureToLink) {
        return failureToLink instanceof FileSystemException failure
                && UNSUPPORTED.matcher(String.valueOf(failure.getReason())).find();
    }

    private static String noLinks(Path directory) {
        return "The file system of %s has no hard links, which keep writers from overwriting each other's commits. Put the table on one that has them, or give a mounted bucket by its s3:// location."
                .formatted(directory);
    }

    /** Whether the link was made. The hidden name is gone either way. */
    static boolean link(Path hidden, Path file) throws NoSuchFileException {
        try {
            Files.createLink(file, hidden);
            return true;
        } catch (FileAlreadyExistsException taken) {
            return false;
        } catch (IOException e) {
            // A network file system can make the link and lose the reply. The caller then finds its own bytes.
            if (exists(file)) {
                return false;
            }
            if (e instanceof NoSuchFileException tidied) {
                throw tidied;
            }
            throw lacksLinks(e)
                    ? new StorageException(noLinks(requireNonNull(file.getParent())), e)
                    : FileErrors.cannot("make the hard link", file, e);
        } finally {
            LocalStore.discard(hidden);
        }
    }
}
