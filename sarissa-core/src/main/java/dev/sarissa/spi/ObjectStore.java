package dev.sarissa.spi;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The objects under one table's location. Paths are relative and separated by slashes. A store is thread-safe, and
 * reports every failure as a {@link StorageException} that names the path and the cause. Once a write or a deletion has
 * returned, every read and listing from any machine shows it.
 */
public interface ObjectStore {
    /** The table's location: an absolute path or a URI, with no trailing slash. */
    String location();

    /** Whether a request takes so long that it pays to do more work in order to wait for fewer of them. */
    default boolean isDistant() {
        return false;
    }

    /** The whole object, or nothing if it is absent. */
    Optional<byte[]> read(String path);

    /** Exactly {@code length} bytes of an object that must exist. */
    byte[] read(String path, long offset, int length);

    /** The same into the remaining bytes of a buffer. A store that can do so without an array makes scans faster. */
    default void read(String path, long offset, ByteBuffer into) {
        into.put(read(path, offset, into.remaining()));
    }

    /** The object's size, or nothing if it is absent. */
    OptionalLong size(String path);

    /** Writes an object durably. Readers see all of it or none of it. */
    void put(String path, byte[] content);

    /** Writes a local file as {@link #put} would. The default holds it in memory, and so takes at most 2 GiB. */
    default void upload(String path, Path file) {
        try {
            long bytes = Files.size(file);
            if (bytes > Integer.MAX_VALUE - Long.BYTES) {
                throw new InvalidInputException(
                        "A data file of %s bytes is too large for %s, which takes 2 GiB. Write smaller fragments."
                                .formatted(bytes, location()));
            }
            put(path, Files.readAllBytes(file));
        } catch (IOException e) {
            throw new StorageException(
                    "Cannot read %s, to write it as %s/%s: %s".formatted(file, location(), path, e), e);
        }
    }

    /**
     * Writes an object durably unless the path is taken. Of racing calls, at most one creates it. A request that may
     * have arrived but got no clear reply is {@code UNKNOWN}. If the call throws, this attempt has created nothing and
     * never will, and the caller may then repeat its change.
     *
     * @throws dev.sarissa.UnsupportedFeatureException if the store says that it has no such put
     */
    PutResult putIfAbsent(String path, byte[] content);

    /**
     * The names directly in a directory, in no order; empty if it is absent. A subdirectory's name ends with a slash,
     * and may be listed though it holds nothing. An entry that exists throughout the call is listed. The caller closes
     * the stream.
     */
    Stream<String> list(String directory);

    /**
     * The same entries as {@link #list}, with the sizes that come at no further cost. The default knows none, so cleanup
     * asks for the {@link #size} of each object that it deletes.
     */
    default Stream<ListedName> listWithSizes(String directory) {
        return list(directory).map(name -> new ListedName(name, OptionalLong.empty()));
    }

    /** Deletes objects, and ignores absent ones. A failure may leave some of them. */
    void delete(Collection<String> paths);

    /** Whether the service may keep what is deleted or overwritten, as a bucket does once it has had versioning. */
    default boolean keepsOldVersions() {
        return false;
    }

    /**
     * The size of all that the service keeps of deleted and overwritten objects at any depth under a directory, or
     * nothing if there is none. It is asked only if {@link #keepsOldVersions}.
     */
    default OptionalLong oldVersionBytes(String directory) {
        return OptionalLong.empty();
    }

    /**
     * Removes what is left of a directory whose objects are deleted, and partial writes older than the cutoff. It fails
     * no put, and no other write of an object that is needed.
     *
     * @param needed is given the path of an object that is partly written
     */
    void tidy(String directory, long cutoffMillis, Predicate<String> needed);
}
