package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.interchange.ExportPins;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes a whole table. Files that Sarissa did not make are left alone. */
public final class Drop {
    private static final Logger LOG = LoggerFactory.getLogger(Drop.class);
    private static final int NAMED_MAX = 10;

    private Drop() {}

    /** Refuses a table whose files an export points at. If it is too damaged to be unpinned, nothing may keep it from being dropped. */
    public static void checkNoExports(TableContext table) {
        List<String> datasets;
        try {
            State state = table.log().latest().state();
            datasets = Tag.all(state.tags())
                    .flatMap(tag -> ExportPins.datasetOf(tag.name()).stream())
                    .distinct()
                    .sorted()
                    .toList();
            if (datasets.isEmpty()) {
                return;
            }
            // Unpinning is a commit, which records a key.
            state.keys().scan().forEach(readable -> {});
        } catch (CorruptTableException | UnsupportedFeatureException | NotFoundException damagedOrHalfDropped) {
            return;
        }
        throw new InvalidInputException(
                "The table at %s was not dropped, since these exports point at its files and would lose their data: %s%s. Unpin each one that you can do without (sarissa export TABLE DATASET --unpin, unpin_export in Python, or delete its 'export:' tag), and drop the table again."
                        .formatted(
                                table.storage().location(),
                                String.join(", ", datasets.subList(0, Math.min(datasets.size(), NAMED_MAX))),
                                datasets.size() > NAMED_MAX ? ", and more that its tags list" : ""));
    }

    /** The markers go first, which refuses every writer, and the identity last, so that a killed drop can be repeated. */
    public static void run(TableStorage storage) {
        FileSweeper sweeper = new FileSweeper(storage, false);
        sweeper.sweepTree(storage.layout().markers());
        sweeper.sweepData(id -> true);
        for (ObjectId id : Layout.tableIds(storage.store())) {
            // Other ids are creations that have not committed. One that still runs learns of the drop from its marks,
            // so they go last.
            sweeper.sweepTree(new Layout(id).directory());
            sweeper.sweepTree(new Layout(id).markers());
        }
        storage.store().delete(List.of(Layout.IDENTITY));
        storage.store().tidy(Layout.DIRECTORY, Long.MAX_VALUE, path -> false);
        storage.store().tidy(DataFile.DIRECTORY, Long.MAX_VALUE, path -> false);
    }

    /** Deletes the metadata under an id that will never have a table, as far as the store allows. */
    public static void abandon(TableStorage storage) {
        try {
            new FileSweeper(storage, false).sweepTree(storage.layout().directory());
            unmark(storage);
        } catch (StorageException e) {
            LOG.debug("A creation's metadata remains at {}, for a drop or a cleanup there.", storage.location(), e);
        }
    }

    /** Deletes the marks of such an id, and its directories if that empties them. */
    public static void unmark(TableStorage storage) {
        new FileSweeper(storage, false).sweepTree(storage.layout().markers());
        storage.store().tidy(storage.layout().directory(), Long.MAX_VALUE, path -> false);
        storage.store().tidy(Layout.DIRECTORY, 0, path -> true);
    }
}
