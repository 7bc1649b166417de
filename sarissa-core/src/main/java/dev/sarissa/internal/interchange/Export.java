package dev.sarissa.internal.interchange;

import com.google.protobuf.ByteString;
import dev.sarissa.ConflictException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.CommitTime;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.NamedVersion;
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
import java.util.Optional;
import java.util.TreeMap;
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

    /** The manifest so far. Messages that follow one another read as one, so no fragment stays an object for long. */
    private ByteString manifest = ByteString.EMPTY;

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
        maxFragmentId = target.latest() == null ? -1 : target.latest().getMaxFragmentId();
        // Lance requires this flag to stay set in all later versions.
        flags = target.latest() == null ? 0 : target.latest().getReaderFlags() & ReaderFlags.MIXED_VERSIONS;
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
        if ((flags & ReaderFlags.MIXED_VERSIONS) != 0) {
            warnings.add("The dataset is marked as having files of several versions, which Lance 7 and older refuse."
                    + " They read a copy (--copy) that is exported to a new place.");
        }
        LanceManifest replaced = target.latest();
        if (replaced != null && !replaced.getWriter().getName().equals(WRITER)) {
            warnings.add(
                    "Version %d of the dataset was not an export. Its changes and indexes are not in the new version."
                            .formatted(replaced.getVersion()));
        }
        return new ExportReport(
                version,
                target.nextVersion(),
                content.fragments().totals().rows(),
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
        append(LanceManifest.newBuilder().addAllFields(schema.fields()));
        addFragments(fragments);
        LanceManifest.Builder rest = LanceManifest.newBuilder().addAllBases(fragments.bases());
        flags |= rest.getBasesCount() == 0 ? 0 : ReaderFlags.BASES;
        flags |= versions.cardinality() > 1 ? ReaderFlags.MIXED_VERSIONS : 0;
        int version = versions.isEmpty() ? ExportPlan.OWN_VERSION : versions.length() - 1;
        if (maxFragmentId >= 0) {
            rest.setMaxFragmentId(maxFragmentId);
        }
        Instant now = Instant.ofEpochMilli(table.environment().nowMillis());
        append(rest.setVersion(target.nextVersion())
                .putAllSchemaMetadata(new TreeMap<>(content.schema().arrow().getCustomMetadata()))
                .setTime(
                        CommitTime.newBuilder().setSeconds(now.getEpochSecond()).setNanos(now.getNano()))
                .setReaderFlags(flags)
                .setWriterFlags(flags | ReaderFlags.CONFIG)
                .setWriter(NamedVersion.newBuilder().setName(WRITER).setVersion(WRITER_VERSION))
                .setDataFormat(NamedVersion.newBuilder().setName("lance").setVersion("2." + version))
                .putConfig(ExportTarget.TABLE_KEY, table.address().id().toString())
                .putConfig("sarissa.version", Long.toString(content.root().version())));
        return ManifestFile.seal(manifest);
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
        List<LanceFragment> described = Parallel.map(table.environment().executor(), window, Supplier::get);
        for (LanceFragment fragment : described) {
            maxFragmentId = Math.max(maxFragmentId, fragment.getId());
            fragment.getFilesList().forEach(file -> versions.set(file.getMinor()));
            flags |= fragment.hasDeletions() ? ReaderFlags.DELETIONS : 0;
        }
        window.clear();
        append(LanceManifest.newBuilder().addAllFragments(described));
    }

    private void append(LanceManifest.Builder part) {
        manifest = manifest.concat(part.build().toByteString());
        checkManifestSize(manifest.size());
    }

    static void checkManifestSize(long bytes) {
        if (bytes > MANIFEST_BYTES_MAX) {
            throw new InvalidInputException(
                    "The table has too many files for a Lance manifest of 2 GiB. Compact it, and export again.");
        }
    }
}
