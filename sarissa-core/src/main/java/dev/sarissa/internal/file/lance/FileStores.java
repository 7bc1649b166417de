package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;

/**
 * Where some of a table's data files are.
 *
 * @param data the store of the files
 * @param table the table's own store, which is the same unless the files were imported
 */
record FileStores(ObjectStore data, ObjectStore table) {
    private record Key(String location, ObjectId id, DataFile.Blocks blocks) {}

    StoredFile stored(DataFile file) {
        return StoredFile.of(data, file);
    }

    /** What a file is cached by. It changes when the file gets block checksums, so that reads then use them. */
    Object key(DataFile file) {
        return new Key(table.location(), file.id(), file.blocks());
    }
}
