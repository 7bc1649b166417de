package dev.sarissa.internal.interchange;

import dev.sarissa.ConflictException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.scan.RowSource;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.write.VersionChanges;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one version of a table as the next version of a Lance dataset: first the pin, then files, then the manifest. */
public final class Export {
    private static final Logger LOG = LoggerFactory.getLogger(Export.class);
    private static final String WRITER = "sarissa";

    /** Lance reads the version of any writer as three numbers. */
    private static final String WRITER_VERSION = "1.0.0";

    /** How many fragments are described, and perhaps rewritten, at once. */
    private static final int WINDOW_FRAGMENTS = 8;

    /** A store takes an object as one array. */
    private static final int MANIFEST_BYTES_MAX = 2000 << 20;

    private final TableContext table;
    private final RootContent content;
    private final ExportTarget target;
    private final ImportedFiles importedFiles;
    private final boolean isCopy;
    private final @Nullable String pin;
    private final MessageWriter manifest = new MessageWriter();

    /** The x of each version 2.x that a listed file has. */
    private final BitSet versions = new BitSet();

    private long maxFragmentId;
    private long flags;

    /** Checks that the version can be exported to this place. Nothing is written yet. */
    public Export(
            TableContext table,
            Function<String, ObjectStore> stores,
            DataFormat format,
            String dataset,
            ExportOptions options) {
        this.table = table;
        content =
                options.version().isPresent() ? table.version(options.version().getAsLong()) : table.latest();
        target = ExportTarget.open(table.address(), stores, format, dataset);
        content.schema().columns().forEach(ExportedSchema::checkName);
        importedFiles = new ImportedFiles(stores);
        isCopy = options.copy();
        pin = options.copy() ? null : ExportPins.next(target.store().location(), table.environment());
        maxFragmentId = target.latest() == null ? -1 : target.latest().maxFragmentId();
        // Lance requires this flag to stay set in all later versions.
        flags = target.latest() == null ? 0 : target.latest().readerFlags() & Manifest.FLAG_MIXED_VERSIONS;
    }

    public ExportReport run() {
        long version = content.root().version();
        List<Column> columns = content.schema().columns();
        ExportPlan plan = new ExportPlan(columns, importedSlices(), importedFiles, isCopy);
        FragmentExporter fragments = new FragmentExporter(table, columns, plan, importedFiles, target, isCopy);
        if (pin != null) {
            table.committer().commit(VersionChanges.tag(pin, version));
        }
        byte[] file;
        try {
            file = buildManifest(plan.schema(), fragments);
        } catch (RuntimeException e) {
            undo(fragments);
            throw e;
        }
        commit(file, fragments);
        List<String> warnings = new ArrayList<>(plan.warnings());
        if ((flags & Manifest.FLAG_MIXED_VERSIONS) != 0) {
            warnings.add("The dataset is marked as having files of several versions, which Lance 7 and older refuse."
                    + " They read a copy (--copy) that is exported to a new place.");
        }
        Manifest replaced = target.latest();
        if (replaced != null && !replaced.writer().equals(WRITER)) {
            warnings.add(
                    "Version %d of the dataset was not an export. Its changes and indexes are not in the new version."
                            .formatted(replaced.version()));
        }
        return new ExportReport(
                version,
                target.nextVersion(),
                content.root().state().fragments().totals().rows(),
                fragments.filesWritten(),
                fragments.bytesWritten(),
                Optional.ofNullable(pin),
                warnings);
    }

    /** All fragments if the export may point at imported files, which the plan must then know of. Otherwise none. */
    private Stream<FragmentSlice> importedSlices() {
        boolean hasImports = !isCopy
                && content.fragmentsFrom(0)
                        .anyMatch(entry -> entry.value().files().stream()
                                .anyMatch(birth -> birth.file().foreign() != null));
        if (!hasImports) {
            return Stream.empty();
        }
        RowSource source = new RowSource.Committed(content);
        return content.fragmentsFrom(0)
                .filter(entry -> entry.value().liveRows() > 0)
                .map(entry -> source.slice(
                        entry.key(), entry.value(), content.schema().columns()));
    }

    private void commit(byte[] file, FragmentExporter fragments) {
        PutResult result = target.commit(file, table.environment());
        String subject = "version %d of %s"
                .formatted(target.nextVersion(), target.store().location());
        if (result == PutResult.UNKNOWN) {
            throw new StorageException("The store never said whether it wrote %s. Export again.".formatted(subject));
        }
        if (result == PutResult.EXISTS) {
            undo(fragments);
            throw new ConflictException("Another writer has just made %s. Export again.".formatted(subject));
        }
    }

    private void undo(FragmentExporter fragments) {
        try {
            if (pin != null) {
                table.committer().commit(VersionChanges.deleteTag(pin));
            }
            fragments.discard();
        } catch (SarissaException e) {
            LOG.debug("Cannot tidy up after a failed export", e);
        }
    }

    private byte[] buildManifest(ExportedSchema schema, FragmentExporter fragments) {
        schema.fields().forEach(field -> manifest.message(Manifest.FIELDS, field.write()));
        addFragments(fragments);
        List<Manifest.Base> bases = fragments.bases();
        bases.forEach(base -> manifest.message(Manifest.BASES, base.write()));
        flags |= bases.isEmpty() ? 0 : Manifest.FLAG_BASES;
        flags |= versions.cardinality() > 1 ? Manifest.FLAG_MIXED_VERSIONS : 0;
        int version = versions.isEmpty() ? ExportPlan.OWN_VERSION : versions.length() - 1;
        if (maxFragmentId >= 0) {
            manifest.number(Manifest.MAX_FRAGMENT_ID, maxFragmentId);
        }
        Instant now = Instant.ofEpochMilli(table.environment().nowMillis());
        Map<String, String> config = Map.of(
                ExportTarget.TABLE_KEY,
                table.address().id().toString(),
                "sarissa.version",
                Long.toString(content.root().version()));
        manifest.number(Manifest.VERSION, target.nextVersion())
                .map(Manifest.SCHEMA_METADATA, content.schema().arrow().getCustomMetadata())
                .message(
                        Manifest.TIMESTAMP,
                        new MessageWriter().number(1, now.getEpochSecond()).number(2, now.getNano()))
                .number(Manifest.READER_FLAGS, flags)
                .number(Manifest.WRITER_FLAGS, flags | Manifest.FLAG_CONFIG)
                .message(Manifest.WRITER, new MessageWriter().text(1, WRITER).text(2, WRITER_VERSION))
                .message(
                        Manifest.DATA_FORMAT,
                        new MessageWriter().text(1, "lance").text(2, "2." + version))
                .map(Manifest.CONFIG, config);
        return ManifestFile.seal(manifest.finish());
    }

    private void addFragments(FragmentExporter fragments) {
        RowSource source = new RowSource.Committed(content);
        List<Column> columns = content.schema().columns();
        List<Supplier<LanceFragment>> window = new ArrayList<>();
        content.fragmentsFrom(0).filter(entry -> entry.value().liveRows() > 0).forEachOrdered(entry -> {
            FragmentSlice slice = source.slice(entry.key(), entry.value(), columns);
            window.add(() -> fragments.export(entry.value(), slice));
            if (window.size() == WINDOW_FRAGMENTS) {
                add(window);
            }
        });
        add(window);
    }

    private void add(List<Supplier<LanceFragment>> window) {
        for (LanceFragment fragment : Parallel.map(table.environment().executor(), window, Supplier::get)) {
            manifest.message(Manifest.FRAGMENTS, fragment.write());
            maxFragmentId = Math.max(maxFragmentId, fragment.id());
            fragment.files().forEach(file -> versions.set(file.contents().minor()));
            flags |= fragment.deletions() == null ? 0 : Manifest.FLAG_DELETIONS;
        }
        window.clear();
        checkManifestSize(manifest.size());
    }

    static void checkManifestSize(long bytes) {
        if (bytes > MANIFEST_BYTES_MAX) {
            throw new InvalidInputException(
                    "The table has too many files for a Lance manifest of 2 GiB. Compact it, and export again.");
        }
    }
}
