package dev.sarissa.internal.interchange;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ImportOptions;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.BasePath;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.DeletionFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceDataFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** One version of a Lance dataset, checked from end to end for whatever a table could not carry. */
final class SourceVersion {
    private static final String BRANCHES = "/tree/";

    private static final String WRITE_AHEAD_LOG = "__lance_mem_wal";

    /** What a manifest gives as the base of a file that lies in the dataset itself. */
    private static final long NO_BASE = -1;

    private final Function<String, ObjectStore> stores;
    private final ManifestFile file;
    private final LanceManifest manifest;
    private final ImportedSchema schema;
    private final Map<Long, ObjectStore> dataDirectories = new ConcurrentHashMap<>();
    private final RoaringBitmap fragmentIds = new RoaringBitmap();
    private final boolean isCopy;

    SourceVersion(Function<String, ObjectStore> stores, ObjectStore dataset, ImportOptions options) {
        this.stores = stores;
        file = choose(dataset, options);
        manifest = file.manifest();
        isCopy = options.copy();
        schema = file.parsing(() -> new ImportedSchema(manifest, options.columns()));
        checkFeatures();
        file.parsing(() -> {
            file.fragments().forEachRemaining(this::check);
            return fragmentIds;
        });
    }

    private ManifestFile choose(ObjectStore dataset, ImportOptions options) {
        if (options.tag().isPresent()) {
            LanceTags.Target target = new LanceTags(dataset).read(options.tag().get());
            return find(
                    target.branch().isEmpty() ? dataset : stores.apply(dataset.location() + BRANCHES + target.branch()),
                    target.version());
        }
        return options.version().isPresent() ? find(dataset, options.version().getAsLong()) : latest(dataset);
    }

    private static ManifestFile find(ObjectStore dataset, long version) {
        return ManifestFile.find(dataset, version)
                .orElseThrow(() -> new NotFoundException("The Lance dataset at %s has no version %d. Its latest is %d."
                        .formatted(dataset.location(), version, latest(dataset).version())));
    }

    private static ManifestFile latest(ObjectStore dataset) {
        return ManifestFile.latest(dataset)
                .orElseThrow(() -> new NotFoundException(
                        "There is no Lance dataset at %s. Give the directory that holds its _versions."
                                .formatted(dataset.location())));
    }

    private void checkFeatures() {
        List<String> features = ReaderFlags.obstacles(manifest, schema.columns());
        if (!features.isEmpty()) {
            throw new InvalidInputException(
                    "Version %d of the Lance dataset at %s uses %s, which an import cannot carry. Write its rows to a plain dataset, and import that."
                            .formatted(version(), location(), String.join(" and ", features)));
        }
    }

    private void check(LanceFragment fragment) {
        if (fragment.getId() < 0
                || fragment.getId() > Fragment.MAX_ID
                || !fragmentIds.checkedAdd((int) fragment.getId())) {
            throw new MalformedException("the fragment id %d is repeated or too large".formatted(fragment.getId()));
        }
        if (LegacyFooter.isLegacy(fragment)) {
            checkLegacy(fragment);
        } else {
            schema.place(fragment);
        }
        if (fragment.getRows() < 0 || fragment.getRows() > Integer.MAX_VALUE) {
            throw new InvalidInputException(
                    "Fragment %d has %d rows, more than a table's can. Write the dataset with smaller files."
                            .formatted(fragment.getId(), fragment.getRows()));
        }
        for (LanceDataFile data : fragment.getFilesList()) {
            ObjectPaths.object(data.getPath());
            dataDirectory(data.getBaseId());
        }
    }

    private void checkLegacy(LanceFragment fragment) {
        if (!isCopy) {
            throw new InvalidInputException(
                    "Fragment %d of the dataset at %s has Lance's legacy format 0.1, which a table cannot read in place. Import a copy (--copy)."
                            .formatted(fragment.getId(), location()));
        }
        for (FieldTree column : schema.columns()) {
            if (column.all()
                    .anyMatch(
                            part -> LanceTypes.ZONE_OFFSET.matcher(part.type()).find())) {
                throw new InvalidInputException(
                        "Column '%s' has an offset as its time zone, on which Lance's reader of legacy files aborts. Import the other columns (--columns)."
                                .formatted(column.name()));
            }
        }
    }

    ManifestFile manifestFile() {
        return file;
    }

    String location() {
        return file.store().location();
    }

    long version() {
        return file.version();
    }

    ImportedSchema schema() {
        return schema;
    }

    /** The id after the highest that a fragment has. */
    long fragmentIdLimit() {
        return fragmentIds.isEmpty() ? 0 : Integer.toUnsignedLong(fragmentIds.last()) + 1;
    }

    ObjectStore dataDirectory(long baseId) {
        return dataDirectories.computeIfAbsent(baseId, id -> directory(id, DataFile.DIRECTORY));
    }

    /** The size of a data file, as its store has it. */
    long storedSize(LanceDataFile data) {
        ObjectStore directory = dataDirectory(data.getBaseId());
        return directory
                .size(data.getPath())
                .orElseThrow(() -> new CorruptTableException(
                        "The data file %s/%s is missing. Restore it, or import another version."
                                .formatted(directory.location(), data.getPath())));
    }

    RoaringBitmap deletedRows(LanceFragment fragment) {
        DeletionFile deletions = fragment.getDeletions();
        ObjectStore directory = file.parsing(() -> directory(deletions.getBaseId(), DeletionFiles.DIRECTORY));
        return DeletionFiles.read(directory, fragment, deletions);
    }

    private ObjectStore directory(long baseId, String name) {
        if (baseId == NO_BASE) {
            return stores.apply(location() + "/" + name);
        }
        BasePath base = manifest.getBasesList().stream()
                .filter(listed -> listed.getId() == baseId)
                .findFirst()
                .orElseThrow(() -> new MalformedException("it lacks the base path " + baseId));
        ObjectStore store = stores.apply(base.getLocation());
        return base.getIsDataset() ? stores.apply(store.location() + "/" + name) : store;
    }

    /** Keeps the version from Lance's cleanup. */
    void tag(String name) {
        try {
            tags().create(name, new LanceTags.Target(manifest.getBranch(), version()), file.bytes());
        } catch (StorageException e) {
            throw new StorageException(
                    "Cannot tag the Lance dataset, so its cleanup could delete the table's files. Import a copy (--copy) instead. "
                            + e.getMessage(),
                    e);
        }
        if (file.store().size(file.path()).isEmpty()) {
            throw new ConflictException("Lance's cleanup has just removed version %d of %s. Import a later one."
                    .formatted(version(), location()));
        }
    }

    /** The tags of all branches lie in the main directory. */
    LanceTags tags() {
        String suffix = BRANCHES + manifest.getBranch();
        return new LanceTags(
                location().endsWith(suffix)
                        ? stores.apply(location().substring(0, location().length() - suffix.length()))
                        : file.store());
    }

    /** What a table made from this version will lack. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        Set<String> indexes = file.indexNames(manifest);
        if (indexes.contains(WRITE_AHEAD_LOG)) {
            warnings.add("Rows that are still in the dataset's write-ahead log are not imported.");
        }
        indexes.removeIf(name -> name.startsWith("__lance_"));
        if (!indexes.isEmpty()) {
            warnings.add("These Lance indexes are left behind: %s.".formatted(String.join(", ", indexes)));
        }
        if ((manifest.getReaderFlags() & ReaderFlags.STABLE_ROW_IDS) != 0) {
            warnings.add(
                    "Row ids change: the dataset's stable row ids are not carried, and each row's id is its address.");
        }
        Set<String> settings = new TreeSet<>(manifest.getConfigMap().keySet());
        settings.addAll(manifest.getTableMetadataMap().keySet());
        settings.removeIf(key -> key.startsWith("lance.auto_cleanup.") || key.startsWith("sarissa."));
        if (!settings.isEmpty()) {
            warnings.add("The dataset's own settings and table metadata are left behind: %s."
                    .formatted(String.join(", ", settings)));
        }
        String home = tags().dataset().location();
        dataDirectories.values().stream()
                .map(ObjectStore::location)
                .filter(directory -> !isCopy && !Locations.isWithin(directory, home))
                .sorted()
                .forEach(directory -> warnings.add(
                        "Some files lie outside the dataset, in %s. Its tag does not keep the owner of that directory from deleting them."
                                .formatted(directory)));
        return warnings;
    }
}
