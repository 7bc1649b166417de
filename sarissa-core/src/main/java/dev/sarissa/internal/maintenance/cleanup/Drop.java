package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import java.util.List;

/** Deletes a whole table. Files that Sarissa did not make are left alone. */
public final class Drop {
    private Drop() {}

    /** The markers go first, which refuses every writer, and the identity last, so that a killed drop can be repeated. */
    public static void run(TableStorage storage) {
        FileSweeper sweeper = new FileSweeper(storage, false);
        sweeper.sweepTree(storage.layout().markers());
        sweeper.sweepData(id -> true);
        sweeper.sweepTree(storage.layout().directory());
        storage.store().delete(List.of(Layout.IDENTITY));
        storage.store().tidy(Layout.DIRECTORY, Long.MAX_VALUE, path -> false);
        storage.store().tidy(DataFile.DIRECTORY, Long.MAX_VALUE, path -> false);
    }
}
