package dev.sarissa.internal.storage;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A directory of a file system that has hard links, on this machine or on NFS.
 *
 * <p>An object is written under a hidden name and synced. A link or a rename then gives it its real name, and the
 * directory is synced. So a crash leaves the whole object or a hidden file, which {@link #tidy} removes.
 */
public final class LocalStore implements TwoStepStore {
    private static final Logger LOG = LoggerFactory.getLogger(LocalStore.class);

    /** The JDK copies through a direct buffer of the request's size, and keeps that buffer for the thread. */
    private static final int TRANSFER_BYTES_MAX = 1 << 20;

    private static final int CREATE_ATTEMPTS_MAX = 1000;
    private static final int DURABLE_DIRECTORIES_MAX = 1024;

    private final Path root;

    /** Directories whose own entries we have synced. One that merely exists may be a rival's, and not synced yet. */
    private final Set<Path> durableDirectories = ConcurrentHashMap.newKeySet();

    /** The mode of a new file under this process's umask. Lance replaces a reserved file with a private one. */
    private volatile @Nullable Set<PosixFilePermission> usualMode;

    /** Touches nothing: the first write makes the directory. */
    public LocalStore(Path directory) {
        this.root = directory.toAbsolutePath().normalize();
    }

    /** The local store that a store is or wraps, if any. */
    public static Optional<LocalStore> beneath(ObjectStore store) {
        if (store instanceof StoreWrapper wrapper) {
            return beneath(wrapper.delegate());
        }
        return store instanceof LocalStore local ? Optional.of(local) : Optional.empty();
    }

    /** Refuses a file system on which nothing could be committed. */
    public void checkLinks() {
        Mount.checkLinks(root);
    }

    /** The file that holds an object. */
    public Path resolve(String path) {
        return root.resolve(ObjectPaths.object(path));
    }

    @Override
    public String location() {
        return root.toString();
    }

    @Override
    public Optional<byte[]> read(String path) {
        Path file = resolve(path);
        try (FileChannel channel = Mount.open(file)) {
            long size = channel.size();
            if (size >= Integer.MAX_VALUE - Long.BYTES) {
                throw new IOException("its " + size + " bytes are too many to read at once");
            }
            return Optional.of(fill(channel, 0, ByteBuffer.allocate((int) size)).array());
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        Path file = resolve(path);
        try (FileChannel channel = Mount.open(file)) {
            return fill(channel, offset, ByteBuffer.allocate(length)).array();
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    @Override
    public OptionalLong size(String path) {
        Path file = resolve(path);
        try {
            BasicFileAttributes attributes = Mount.attributes(file);
            return attributes.isDirectory() ? OptionalLong.empty() : OptionalLong.of(attributes.size());
        } catch (NoSuchFileException absent) {
            return OptionalLong.empty();
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    @Override
    public void put(String path, byte[] content) {
        syncRenamed(replace(path, content));
    }

    /** Each directory is synced once, after all have their names. */
    @Override
    public void putAll(Executor executor, Map<String, Supplier<byte[]>> contents) {
        List<Path> files = Parallel.map(
                executor,
                List.copyOf(contents.entrySet()),
                object -> replace(object.getKey(), object.getValue().get()));
        Set<Path> synced = new HashSet<>();
        files.stream().filter(file -> synced.add(parent(file))).forEach(this::syncRenamed);
    }

    /** The file's bytes are durable when this returns, and its name is not yet. */
    private Path replace(String path, byte[] content) {
        Path file = resolve(path);
        place(writeHidden(file, content), file, content, LocalStore::rename);
        return file;
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        Path file = resolve(path);
        // Looking first spares the loser of a race a write and a sync.
        return settle(file, !Files.exists(file) && place(writeHidden(file, content), file, content, Mount::link));
    }

    @Override
    public PutResult putIfAbsentAfter(Runnable first, Executor executor, String path, byte[] content) {
        Path file = resolve(path);
        if (Files.exists(file)) {
            first.run();
            return putIfAbsent(path, content);
        }
        Path hidden = PartialWrites.nameless(file);
        try {
            Parallel.forEach(executor, List.of(() -> write(hidden, file, content), first), Runnable::run);
            // An interrupted thread could still make the link, but not sync it, which would leave the put in doubt.
            if (Thread.currentThread().isInterrupted()) {
                throw FileErrors.cannot("write", file, new ClosedByInterruptException());
            }
        } catch (RuntimeException | Error e) {
            discard(hidden);
            throw e;
        }
        return settle(file, place(hidden, file, content, Mount::link));
    }

    private PutResult settle(Path file, boolean created) {
        try {
            // A rival that took the path may not have synced it yet, and our caller will build on it.
            syncEntry(file);
        } catch (IOException e) {
            LOG.warn("Cannot sync the directory of {}", file, e);
            return PutResult.UNKNOWN;
        }
        return created ? PutResult.CREATED : PutResult.EXISTS;
    }

    /**
     * Makes an empty hidden file beside an object's place, for another library to fill or replace. The caller either
     * {@linkplain #publish publishes} it or deletes it.
     */
    public Path reserve(String path) {
        Path file = resolve(path);
        Path hidden = PartialWrites.reservation(file);
        try {
            create(hidden).close();
            if (usualMode == null) {
                usualMode = Files.getPosixFilePermissions(hidden);
            }
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
        return hidden;
    }

    /** Syncs a {@linkplain #reserve reserved} file and makes it the object at a path, as durably as {@link #put}. */
    public void publish(Path reserved, String path) {
        Path file = resolve(path);
        try {
            Files.setPosixFilePermissions(reserved, requireNonNull(usualMode));
            sync(reserved);
            rename(reserved, file);
        } catch (IOException e) {
            discard(reserved);
            throw FileErrors.cannot("write", file, e);
        }
        syncRenamed(file);
    }

    /** Syncs what a reserved file holds so far, which leaves less for {@link #publish} to wait for. */
    public void flush(Path reserved) {
        try {
            sync(reserved);
        } catch (IOException e) {
            throw FileErrors.cannot("write", reserved, e);
        }
    }

    @Override
    public Stream<String> list(String directory) {
        return LocalListing.of(root.resolve(ObjectPaths.prefix(directory)));
    }

    @Override
    public void delete(Collection<String> paths) {
        for (String path : paths) {
            Path file = resolve(path);
            try {
                Files.deleteIfExists(file);
            } catch (IOException e) {
                throw FileErrors.cannot("delete", file, e);
            }
        }
    }

    @Override
    public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        Path folder = root.resolve(ObjectPaths.prefix(directory));
        try {
            tidy(folder, ObjectPaths.prefix(directory), cutoffMillis, needed);
        } catch (IOException | DirectoryIteratorException e) {
            throw FileErrors.cannot("tidy", folder, e);
        }
    }

    private void tidy(Path folder, String prefix, long cutoffMillis, Predicate<String> needed) throws IOException {
        List<Path> hidden = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
                if (PartialWrites.isHidden(entry)) {
                    hidden.add(entry);
                } else if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                    tidy(entry, prefix + entry.getFileName() + "/", cutoffMillis, needed);
                }
            }
            if (!hidden.isEmpty()) {
                PartialWrites.remove(folder, hidden, cutoffMillis, name -> needed.test(prefix + name));
            }
            // Deleting a link to a directory would succeed however much the directory held.
            if (!Files.isSymbolicLink(folder)) {
                Files.delete(folder);
                durableDirectories.remove(folder);
            }
        } catch (NoSuchFileException | DirectoryNotEmptyException e) {
            LOG.trace("{} is gone or still in use", folder, e);
        }
    }

    /**
     * Gives a hidden file its real name. Nothing tells a put's hidden file from a dead writer's, so {@link
     * #tidy} may remove it, and then it is written again.
     */
    private boolean place(Path written, Path file, byte[] content, Naming naming) {
        for (int attempt = 0; ; attempt++) {
            Path hidden = attempt == 0 ? written : writeHidden(file, content);
            try {
                return naming.give(hidden, file);
            } catch (IOException e) {
                discard(hidden);
                if (!(e instanceof NoSuchFileException) || attempt == CREATE_ATTEMPTS_MAX) {
                    throw FileErrors.cannot("write", file, e);
                }
            }
        }
    }

    private interface Naming {
        /** Whether the hidden file got the name. */
        boolean give(Path hidden, Path file) throws IOException;
    }

    private Path writeHidden(Path file, byte[] content) {
        return write(PartialWrites.nameless(file), file, content);
    }

    private Path write(Path hidden, Path file, byte[] content) {
        try (FileChannel channel = create(hidden)) {
            int done = 0;
            while (done < content.length) {
                done += channel.write(
                        ByteBuffer.wrap(content, done, Math.min(content.length - done, TRANSFER_BYTES_MAX)));
            }
            channel.force(false);
        } catch (IOException e) {
            discard(hidden);
            throw FileErrors.cannot("write", file, e);
        }
        return hidden;
    }

    /** Creates a file and its directories, and does so again if {@link #tidy} removes one in between. */
    private FileChannel create(Path file) throws IOException {
        for (int attempt = 0; ; attempt++) {
            try {
                if (attempt > 0) {
                    makeDirectory(parent(file));
                }
                return FileChannel.open(file, CREATE_NEW, WRITE);
            } catch (NoSuchFileException e) {
                if (attempt == CREATE_ATTEMPTS_MAX) {
                    throw e;
                }
            }
        }
    }

    private void makeDirectory(Path directory) throws IOException {
        Path parent = parent(directory);
        if (!Files.exists(parent)) {
            makeDirectory(parent);
        }
        durableDirectories.remove(directory);
        try {
            Files.createDirectory(directory);
        } catch (FileAlreadyExistsException e) {
            LOG.trace("Another writer made {}", directory, e);
        }
        if (root.startsWith(directory)) {
            sync(parent); // Directories below the root are left to syncEntry.
        }
    }

    private static boolean rename(Path hidden, Path file) throws IOException {
        Files.move(hidden, file, StandardCopyOption.ATOMIC_MOVE);
        return true;
    }

    private void syncRenamed(Path file) {
        try {
            syncEntry(file);
        } catch (NoSuchFileException e) {
            LOG.trace("{} has already been deleted, and its directory too", file, e);
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
    }

    /** Makes the name of a file durable, and the names of the directories between it and the root. */
    private void syncEntry(Path entry) throws IOException {
        Path directory = parent(entry);
        sync(directory);
        if (!directory.equals(root) && !durableDirectories.contains(directory)) {
            syncEntry(directory);
            if (durableDirectories.size() >= DURABLE_DIRECTORIES_MAX) {
                durableDirectories.clear();
            }
            durableDirectories.add(directory);
        }
    }

    private static void sync(Path fileOrDirectory) throws IOException {
        try (FileChannel channel = FileChannel.open(fileOrDirectory, READ)) {
            channel.force(true);
        }
    }

    /** Deletes a temporary file if it can. */
    public static void discard(Path temporary) {
        try {
            Files.deleteIfExists(temporary);
        } catch (IOException e) {
            LOG.debug("Cannot delete {}", temporary, e);
        }
    }

    /** Fills the remaining bytes of a buffer from an offset of a file. */
    public static ByteBuffer fill(FileChannel channel, long offset, ByteBuffer into) throws IOException {
        int end = into.limit();
        long shift = offset - into.position();
        while (into.position() < end) {
            into.limit(into.position() + Math.min(end - into.position(), TRANSFER_BYTES_MAX));
            if (channel.read(into, shift + into.position()) < 0) {
                throw new EOFException("it ends before byte " + (shift + end));
            }
        }
        return into;
    }

    private static Path parent(Path entry) {
        return requireNonNull(entry.getParent());
    }
}
