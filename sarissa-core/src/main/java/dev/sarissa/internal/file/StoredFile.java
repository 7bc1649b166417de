package dev.sarissa.internal.file;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.spi.ObjectStore;
import java.nio.ByteBuffer;
import java.util.OptionalLong;

/**
 * A file of a known size in a store, and the errors that name it.
 *
 * @param ifMissing what to tell the user if it is gone
 * @param ifDamaged the same if its bytes are wrong
 */
public record StoredFile(ObjectStore store, String path, long bytes, String ifMissing, String ifDamaged) {
    public static StoredFile of(ObjectStore store, DataFile file) {
        return new StoredFile(
                store,
                file.path(),
                file.bytes(),
                file.foreign() == null
                        ? "If cleanup has expired the version being read, read a newer one; otherwise restore the file from a backup."
                        : "It was imported without a copy, so its dataset must stay in that place. Put it back.",
                "Restore it from a backup, or read a version without it.");
    }

    public String name() {
        return store.location() + "/" + path;
    }

    /** Reads a range, unchecked. */
    public byte[] read(long offset, int length) {
        try {
            return store.read(path, offset, length);
        } catch (StorageException e) {
            throw explain(e);
        }
    }

    /** The same into the remaining bytes of a buffer. */
    public void read(long offset, ByteBuffer into) {
        try {
            store.read(path, offset, into);
        } catch (StorageException e) {
            throw explain(e);
        }
    }

    /** A store's error does not tell a file that is gone or cut short from a passing fault, but the file's size does. */
    public StorageException explain(StorageException failure) {
        try {
            checkSize();
        } catch (CorruptTableException damage) {
            damage.addSuppressed(failure);
            return damage;
        } catch (StorageException again) {
            failure.addSuppressed(again);
        }
        return failure;
    }

    public void checkSize() {
        checkSize(store.size(path));
    }

    public void checkSize(OptionalLong found) {
        if (found.isEmpty()) {
            throw new CorruptTableException("Data file %s is missing. %s".formatted(name(), ifMissing));
        }
        if (found.getAsLong() != bytes) {
            throw corrupt("has %s bytes, but %s were written".formatted(found.getAsLong(), bytes));
        }
    }

    /** The error for a fault, which is given as the rest of a sentence. */
    public CorruptTableException corrupt(String fault) {
        return new CorruptTableException("Data file %s %s. %s".formatted(name(), fault, ifDamaged));
    }
}
