package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.Holder;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.spi.ObjectStore;
import java.util.Optional;
import java.util.stream.Stream;

/** Names what a store keeps of deleted files. Its owner has asked for that, so Sarissa never deletes any of it. */
final class BucketVersions {
    private static final String ADVICE =
            "Delete the old versions under it, or let a lifecycle rule expire them, and purge again.";

    private BucketVersions() {}

    /** Metadata counts too, since bounds and predicates hold values. */
    static Optional<Holder> ofTable(ObjectStore store) {
        return under(store, DataFile.DIRECTORY, Layout.DIRECTORY);
    }

    /** A store that cannot say may well have some. */
    static Optional<Holder> under(ObjectStore store, String... directories) {
        try {
            return store.keepsOldVersions()
                    ? Stream.of(directories)
                            .flatMap(directory ->
                                    store.oldVersionBytes(directory).stream().boxed())
                            .reduce(Long::sum)
                            .map(bytes -> holder(store, bytes))
                    : Optional.empty();
        } catch (StorageException e) {
            return Optional.of(new Holder(
                    Holder.Kind.BUCKET_VERSIONS,
                    store.location(),
                    0,
                    "The bucket may keep old versions of the files that were deleted from %s. %s"
                            .formatted(store.location(), e.getMessage())));
        }
    }

    static Holder holder(ObjectStore store, long bytes) {
        return new Holder(
                Holder.Kind.BUCKET_VERSIONS,
                store.location(),
                bytes,
                "The bucket keeps old versions of the files that are deleted from %s. %s"
                        .formatted(store.location(), ADVICE));
    }
}
