package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.spi.ObjectStore;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an export away from the files of others, which its cleanup could delete, and from their cleanup. */
final class TargetChecks {
    private static final Logger LOG = LoggerFactory.getLogger(TargetChecks.class);

    /** By directory, what an export that was killed before its manifest may leave, partial writes included. */
    private static final Map<String, Pattern> LEFTOVERS = Map.of(
            DataFile.DIRECTORY + "/", Pattern.compile("[0-9a-f]{32}\\.lance(#\\d+)?|\\.tmp[^/]*"),
            DeletionFiles.DIRECTORY + "/", Pattern.compile("\\d+-0-\\d+\\.bin|\\.tmp[^/]*"),
            ManifestFile.DIRECTORY + "/", Pattern.compile("\\.tmp[^/]*"));

    /** The directories in which the cleanup of a table or a dataset deletes files. */
    private static final Set<String> SWEPT = Set.of(
            DataFile.DIRECTORY,
            Layout.DIRECTORY,
            ManifestFile.DIRECTORY,
            DeletionFiles.DIRECTORY,
            "_indices",
            "_transactions");

    private TargetChecks() {}

    /** Checks a place that has no manifest. */
    static void checkEmpty(ObjectStore store) {
        try (Stream<String> names = store.list("")) {
            Optional<String> found =
                    names.flatMap(name -> stranger(store, name).stream()).findFirst();
            if (found.isPresent()) {
                throw new InvalidInputException("%s is not empty: it holds %s. Export to a new or empty directory."
                        .formatted(store.location(), found.get()));
            }
        }
    }

    /** A path, at or under a name, that no export has left. */
    private static Optional<String> stranger(ObjectStore store, String name) {
        Pattern leftover = LEFTOVERS.get(name);
        if (leftover == null) {
            return Optional.of(name);
        }
        try (Stream<String> files = store.list(name.substring(0, name.length() - 1))) {
            return files.filter(file -> !leftover.matcher(file).matches())
                    .findFirst()
                    .map(file -> name + file);
        }
    }

    static void checkNotInsideAnother(Function<String, ObjectStore> stores, String location) {
        String path = Locations.real(location);
        for (int slash = path.lastIndexOf('/'); slash > 0; slash = path.lastIndexOf('/')) {
            String name = path.substring(slash + 1);
            path = path.substring(0, slash);
            if (SWEPT.contains(name) && !path.endsWith("/") && holdsTableOrDataset(stores, path)) {
                throw new InvalidInputException(
                        "%s is inside the table or dataset %s, whose cleanup could delete it. Export to another place."
                                .formatted(location, path));
            }
        }
    }

    /** Credentials may reach no higher than the export, so a place that cannot be read counts as holding neither. */
    private static boolean holdsTableOrDataset(Function<String, ObjectStore> stores, String location) {
        try {
            ObjectStore store = stores.apply(location);
            return store.size(Layout.IDENTITY).isPresent()
                    || ManifestFile.latest(store).isPresent();
        } catch (StorageException | InvalidInputException e) {
            LOG.debug("Cannot look into {}", location, e);
            return false;
        }
    }
}
