package dev.sarissa.internal.lance;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.store.FileErrors;
import dev.sarissa.internal.store.LargeObjects;
import dev.sarissa.internal.store.LocalStore;
import dev.sarissa.internal.store.ObjectStore;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Decides where Lance finds the files of a store. Lance does its own I/O, so it works in place on a local store and on
 * the large files of a remote one, and on temporary copies otherwise.
 */
sealed interface Placement {
    static Placement of(ObjectStore store, Spool spool) {
        // Lance refuses paths with control characters.
        return LocalStore.beneath(store)
                .filter(local -> local.location().chars().noneMatch(Character::isISOControl))
                .<Placement>map(InPlace::new)
                .orElseGet(() -> new Spooled(store, spool));
    }

    ObjectStore store();

    /** A temporary path at which Lance can write a new file. */
    Path stage(ObjectId id);

    /** Puts a staged file into the store, durably. The caller deletes the staged file if it is still there. */
    DataFile publish(Path staged, ObjectId id, int rows) throws IOException;

    /** Checks a file, and returns where Lance can read it. */
    Source locate(DataFile file);

    /** Files that Lance reads and writes in the table's own directory. */
    record InPlace(LocalStore store) implements Placement {
        @Override
        public Path stage(ObjectId id) {
            return store.reserve(DataFile.path(id));
        }

        @Override
        public DataFile publish(Path staged, ObjectId id, int rows) throws IOException {
            DataFile file = Checksums.describe(id, rows, staged);
            store.publish(staged, file.path());
            return file;
        }

        @Override
        public Source locate(DataFile file) {
            FileChecks.beforeRead(store, file);
            return new Source.Local(store.resolve(file.path()), false);
        }
    }

    /** Files that are written in the spool, and read from a copy there unless Lance can fetch parts of them. */
    record Spooled(ObjectStore store, Spool spool) implements Placement {
        private static final long PUT_BYTES_MAX = Integer.MAX_VALUE - Long.BYTES;

        /** Up to this size, one request for all of a file beats Lance's several for a part of it. */
        private static final long SMALL_BYTES_MAX = 4 << 20;

        @Override
        public Path stage(ObjectId id) {
            return spool.next();
        }

        @Override
        public DataFile publish(Path staged, ObjectId id, int rows) throws IOException {
            Optional<LargeObjects> large = LargeObjects.beneath(store);
            if (large.isPresent() && Files.size(staged) > SMALL_BYTES_MAX) {
                large.get().upload(DataFile.path(id), staged);
                return Checksums.describe(id, rows, staged);
            }
            if (Files.size(staged) > PUT_BYTES_MAX) {
                throw new InvalidInputException(
                        "A data file of %s bytes is too large for %s, which takes 2 GiB. Write smaller fragments."
                                .formatted(Files.size(staged), store.location()));
            }
            byte[] content = Files.readAllBytes(staged);
            store.put(DataFile.path(id), content);
            return Checksums.describe(id, rows, content);
        }

        @Override
        public Source locate(DataFile file) {
            Optional<LargeObjects> large =
                    LargeObjects.beneath(store).filter(remote -> remote.lanceCanRead(file.path()));
            if (large.isPresent() && file.bytes() > SMALL_BYTES_MAX) {
                FileChecks.beforeRead(store, file);
                return new Source.Remote(store, large.get(), file, large.get().access(file.path()));
            }
            Source.Local copy = new Source.Local(spool.next(), true);
            try (OutputStream out = Files.newOutputStream(copy.path())) {
                FileChecks.copy(store, file, chunk -> {
                    try {
                        out.write(chunk);
                    } catch (IOException e) {
                        throw FileErrors.cannot("write", copy.path(), e);
                    }
                });
                return copy;
            } catch (IOException e) {
                copy.release();
                throw FileErrors.cannot("write", copy.path(), e);
            } catch (RuntimeException e) {
                copy.release();
                throw e;
            }
        }
    }
}
