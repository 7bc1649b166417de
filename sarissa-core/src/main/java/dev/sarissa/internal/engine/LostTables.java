package dev.sarissa.internal.engine;

import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.maintenance.cleanup.Drop;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices a table whose identity is missing, which would otherwise pass for leftovers and be cleaned up. */
final class LostTables {
    private static final Logger LOG = LoggerFactory.getLogger(LostTables.class);

    private LostTables() {}

    /**
     * Notes that a table has existed. A creation that failed leaves no such marker, and a drop removes it first.
     *
     * @return false if a drop has come first. The marker would then make a free location pass for a damaged table, so it is taken back
     */
    static boolean markCreated(TableStorage storage) {
        String marker = storage.layout().created();
        try {
            storage.objects().writeMarker(marker);
            if (storage.objects().names(storage.layout().markers()).stream().allMatch(marker::endsWith)) {
                Drop.abandon(storage);
                return false;
            }
        } catch (StorageException e) {
            LOG.debug("The table at {} exists, but could not be marked as created.", storage.location(), e);
        }
        return true;
    }

    /** The error for a location that was just seen to have no identity. */
    static NotFoundException absent(ObjectStore store) {
        String advice = check(store).isEmpty()
                ? "Check the path, or create one."
                : "A creation there has not finished. If it was killed, create the table again, or drop it (with --yes) to delete its files.";
        return new NotFoundException("There is no table at %s. %s".formatted(store.location(), advice));
    }

    /** Whether a creation has left anything at a location that has no table. */
    static boolean hasLeftovers(ObjectStore store) {
        try (Stream<String> names = store.list(DataFile.DIRECTORY)) {
            return !Layout.tableIds(store).isEmpty()
                    || names.anyMatch(name ->
                            DataFile.idOf(DataFile.DIRECTORY + "/" + name).isPresent());
        }
    }

    /** Refuses a location that was just seen to have no identity, if it has the rest of a table. Returns the ids of unfinished creations. */
    static List<ObjectId> check(ObjectStore store) {
        List<ObjectId> ids = Layout.tableIds(store);
        for (ObjectId id : ids) {
            if (store.size(new Layout(id).created()).isPresent()
                    && store.size(Layout.IDENTITY).isEmpty()) {
                throw new CorruptTableException(
                        "The table at %s lacks its file %s. Restore that from a backup, or delete the whole directory."
                                .formatted(store.location(), Layout.IDENTITY));
            }
        }
        return ids;
    }
}
