package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where Lance writes a new file. It does its own I/O, so on a local store the file is written beside its place and
 * renamed, and otherwise it is written in the spool and uploaded.
 *
 * @param local the store's directory, if Lance can write there
 */
record FileDestination(ObjectStore store, @Nullable LocalStore local, Spool spool) {
    private static final long SMALL_BYTES_MAX = 4 << 20;

    static FileDestination of(ObjectStore store, Spool spool) {
        // Lance refuses paths with control characters.
        LocalStore local = LocalStore.beneath(store)
                .filter(found -> found.location().chars().noneMatch(Character::isISOControl))
                .orElse(null);
        return new FileDestination(store, local, spool);
    }

    /** A temporary path at which Lance can write a new file. */
    Path stage(ObjectId id) {
        return local != null ? local.reserve(DataFile.path(id)) : spool.next();
    }

    /** Does what it can of {@link #publish} for a staged file whose end is yet to change. */
    void prepare(Path staged) {
        if (local != null) {
            local.flush(staged);
        }
    }

    /** Puts a staged file into the store, durably. The caller deletes the staged file if it is still there. */
    void publish(Path staged, DataFile file) throws IOException {
        if (local != null) {
            local.publish(staged, file.path());
        } else if (file.bytes() > SMALL_BYTES_MAX) {
            store.upload(file.path(), staged);
        } else {
            store.put(file.path(), Files.readAllBytes(staged));
        }
    }
}
