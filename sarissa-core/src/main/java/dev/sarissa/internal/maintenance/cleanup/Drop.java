package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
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
        // A creation in parts that never committed has left records, with bounds of values, under an id of its own.
        storage.objects().names(Layout.DIRECTORY).stream()
                .flatMap(name -> ObjectId.parse(name.replace("/", "")).stream())
                .map(Layout::new)
                .filter(other -> storage.objects().names(other.markers()).isEmpty())
                .forEach(other -> sweeper.sweepTree(other.objects()));
        storage.store().delete(List.of(Layout.IDENTITY));
        storage.store().tidy(Layout.DIRECTORY, Long.MAX_VALUE, path -> false);
        storage.store().tidy(DataFile.DIRECTORY, Long.MAX_VALUE, path -> false);
    }
}
