package dev.sarissa.internal.interchange;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.lance.LegacyDataset;
import dev.sarissa.internal.file.lance.Spool;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceDataFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.FileErrors;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Copies fragments in Lance's legacy format into a table's own files. Lance reads them from a temporary dataset, which
 * has the files of one fragment at a time. So Lance needs no credentials, and any store will do.
 */
final class LegacyCopier implements AutoCloseable {
    private static final int BATCH_ROWS_MAX = 8192;
    private static final long BATCH_BYTES = 16 << 20;

    private final SourceVersion source;
    private final TableContext table;
    private final List<Column> columns;
    private final Spool spool = new Spool();
    private @Nullable LegacyDataset dataset;

    /** Makes a copier that holds nothing, and loads nothing, until its first fragment. */
    LegacyCopier(SourceVersion source, TableContext table, List<Column> columns) {
        this.source = source;
        this.table = table;
        this.columns = columns.stream().map(Rewrites::nullable).toList();
    }

    /** Copies all rows of a fragment, the deleted ones too. It gives nothing for a fragment with no rows. */
    Optional<BirthFile> copy(LanceFragment fragment) {
        List<Path> staged = new ArrayList<>();
        ObjectId id = ObjectId.next(table.environment(), ObjectId.NO_OWNER, 0);
        try (DataFileWriter writer = table.newFiles().create(id, columns)) {
            long bytes = 0;
            int rows = 0;
            for (LanceDataFile file : fragment.getFilesList()) {
                ObjectStore store = source.dataDirectory(file.getBaseId());
                long size = source.storedSize(file);
                rows = Math.max(rows, LegacyFooter.rows(store, file.getPath(), size));
                bytes += size;
                Path path = spool.directory().resolve(DataFile.DIRECTORY).resolve(file.getPath());
                staged.add(path);
                stage(store, file.getPath(), size, path);
            }
            // Legacy files are not compressed, so their size tells that of the values.
            int step = (int) Math.max(1, Math.min(BATCH_ROWS_MAX, BATCH_BYTES * rows / Math.max(1, bytes)));
            for (long start = 0; start < rows; start += step) {
                write(fragment, (int) start, (int) Math.min(rows, start + step), writer);
            }
            if (writer.rows() != rows) {
                throw new CorruptTableException(
                        "Lance read %d of the %d rows of fragment %d of %s. Import another version."
                                .formatted(writer.rows(), rows, fragment.getId(), source.location()));
            }
            return rows == 0
                    ? Optional.empty()
                    : Optional.of(new BirthFile(
                            writer.finish(), columns.stream().map(Column::id).toList()));
        } finally {
            staged.forEach(LocalStore::discard);
        }
    }

    private void write(LanceFragment fragment, int start, int end, DataFileWriter writer) {
        List<Field> fields = columns.stream().map(Column::field).toList();
        String files = fragment.getFilesList().stream()
                .map(file -> source.dataDirectory(file.getBaseId()).location() + "/" + file.getPath())
                .collect(Collectors.joining(" and "));
        ArrowReader rows = dataset().read(fragment.getId(), start, end, files);
        Batches.drain(
                rows,
                batch -> ColumnMatcher.all(batch.getSchema(), rows, fields)
                        .arrange(batch, writer.rows(), table.files().allocator(), writer::write));
    }

    private LegacyDataset dataset() {
        if (dataset == null) {
            Path manifest = spool.directory().resolve(ManifestFile.path(1, false));
            try {
                Files.createDirectories(spool.directory().resolve(ManifestFile.DIRECTORY));
                Files.write(manifest, manifest());
            } catch (IOException e) {
                throw FileErrors.cannot("write", manifest, e);
            }
            dataset = new LegacyDataset(spool.directory(), table.files().allocator());
        }
        return dataset;
    }

    /**
     * A manifest of the chosen columns and the legacy fragments, with nothing deleted. It names no writer, so Lance
     * counts rows in the files, and does not trust the counts that some early releases got wrong.
     */
    private byte[] manifest() {
        Set<Integer> chosen = source.schema().columns().stream()
                .flatMap(FieldTree::all)
                .map(FieldTree::id)
                .collect(Collectors.toSet());
        ManifestFile original = source.manifestFile();
        LanceManifest.Builder out = LanceManifest.newBuilder().setVersion(1);
        original.manifest().getFieldsList().stream()
                .filter(field -> chosen.contains(field.getId()))
                .forEach(out::addFields);
        source.manifestFile().fragments().forEachRemaining(fragment -> {
            if (LegacyFooter.isLegacy(fragment)) {
                LanceFragment.Builder bare = LanceFragment.newBuilder().setId(fragment.getId());
                fragment.getFilesList()
                        .forEach(file ->
                                bare.addFiles(file.toBuilder().clearBaseId().clearBytes()));
                out.addFragments(bare);
            }
        });
        // The values of dictionaries lie before the manifest, where its fields point.
        return ManifestFile.seal(original.prelude(), out.build().toByteString());
    }

    /** Links to a local file, or downloads a remote one. */
    private static void stage(ObjectStore store, String path, long bytes, Path staged) {
        try {
            Files.createDirectories(staged.resolve("..").normalize());
            Optional<LocalStore> local = LocalStore.beneath(store);
            if (local.isPresent()) {
                Files.createSymbolicLink(staged, local.get().resolve(path));
            } else {
                try (InputStream content = new RangeStream(store, path, 0, bytes)) {
                    Files.copy(content, staged);
                }
            }
        } catch (IOException e) {
            throw FileErrors.cannot("write", staged, e);
        }
    }

    @Override
    public void close() {
        if (dataset != null) {
            dataset.close();
        }
        spool.close();
    }
}
