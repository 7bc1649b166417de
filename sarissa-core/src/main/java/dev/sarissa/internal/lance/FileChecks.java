package dev.sarissa.internal.lance;

import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.store.ObjectStore;
import java.util.function.Consumer;

/** Checks a data file by its checksums, or by its size and {@link Footer} if it was imported and so has none. */
public final class FileChecks {
    private FileChecks() {}

    /** Checks what is cheap to check. */
    public static void beforeRead(ObjectStore store, DataFile file) {
        if (file.foreign() == null) {
            Checksums.checkBeforeRead(store, file);
        } else {
            Checksums.checkSize(store, file);
            Footer.read(store, file);
        }
    }

    /** Checks all that can be. */
    static void all(ObjectStore store, DataFile file) {
        if (file.foreign() == null) {
            Checksums.readChecked(store, file, chunk -> {});
        } else {
            beforeRead(store, file);
        }
    }

    /** Passes a file's bytes on in order, and throws at the end if it is damaged. */
    static void copy(ObjectStore store, DataFile file, Consumer<byte[]> chunks) {
        Checksums.readChecked(store, file, chunks);
        if (file.foreign() != null) {
            Footer.read(store, file);
        }
    }
}
