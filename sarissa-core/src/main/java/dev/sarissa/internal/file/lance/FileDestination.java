package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Decides where Lance writes a new file. It does its own I/O, so that is the table's own directory on a local store, and
 * a temporary one otherwise.
 */
sealed interface FileDestination {
    static FileDestination of(ObjectStore store, Spool spool) {
        // Lance refuses paths with control characters.
        return LocalStore.beneath(store)
                .filter(local -> local.location().chars().noneMatch(Character::isISOControl))
                .<FileDestination>map(InPlace::new)
                .orElseGet(() -> new Spooled(store, spool));
    }

    ObjectStore store();

    /** A temporary path at which Lance can write a new file. */
    Path stage(ObjectId id);

    /** Does what it can of {@link #publish} for a staged file whose end is yet to change. */
    default void prepare(Path staged) {}

    /** Puts a staged file into the store, durably. The caller deletes the staged file if it is still there. */
    void publish(Path staged, DataFile file) throws IOException;

    /** Files that are written beside their place, and renamed. */
    record InPlace(LocalStore store) implements FileDestination {
        @Override
        public Path stage(ObjectId id) {
            return store.reserve(DataFile.path(id));
        }

        @Override
        public void prepare(Path staged) {
            store.flush(staged);
        }

        @Override
        public void publish(Path staged, DataFile file) {
            store.publish(staged, file.path());
        }
    }

    /** Files that are written in the spool, and uploaded. */
    record Spooled(ObjectStore store, Spool spool) implements FileDestination {
        private static final long SMALL_BYTES_MAX = 4 << 20;

        @Override
        public Path stage(ObjectId id) {
            return spool.next();
        }

        @Override
        public void publish(Path staged, DataFile file) throws IOException {
            if (file.bytes() > SMALL_BYTES_MAX) {
                store.upload(file.path(), staged);
            } else {
                store.put(file.path(), Files.readAllBytes(staged));
            }
        }
    }
}
