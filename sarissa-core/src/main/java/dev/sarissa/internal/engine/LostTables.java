package dev.sarissa.internal.engine;

import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices a table whose identity is missing, which would otherwise pass for leftovers and be cleaned up. */
final class LostTables {
    private static final Logger LOG = LoggerFactory.getLogger(LostTables.class);

    private LostTables() {}

    /** Notes that a table has existed. A creation that failed leaves no such marker, and a drop removes it first. */
    static void markCreated(TableStorage storage) {
        try {
            storage.objects().writeMarker(storage.layout().created());
        } catch (StorageException e) {
            LOG.debug("The table at {} exists, but could not be marked as created.", storage.location(), e);
        }
    }

    /** The error for a location that was just seen to have no identity. */
    static NotFoundException absent(ObjectStore store) {
        check(store);
        return new NotFoundException(
                "There is no table at %s. Check the path, or create one.".formatted(store.location()));
    }

    /** Whether a creation has left anything at a location that has no table. */
    static boolean hasLeftovers(ObjectStore store) {
        try (Stream<String> names = store.list(DataFile.DIRECTORY)) {
            return !Layout.tableIds(store).isEmpty()
                    || names.anyMatch(name ->
                            DataFile.idOf(DataFile.DIRECTORY + "/" + name).isPresent());
        }
    }

    /** Refuses a location that was just seen to have no identity, if it has the rest of a table. */
    static void check(ObjectStore store) {
        for (ObjectId id : Layout.tableIds(store)) {
            if (store.size(new Layout(id).created()).isPresent()
                    && store.size(Layout.IDENTITY).isEmpty()) {
                throw new CorruptTableException(
                        "The table at %s lacks its file %s. Restore that from a backup, or delete the whole directory."
                                .formatted(store.location(), Layout.IDENTITY));
            }
        }
    }
}
