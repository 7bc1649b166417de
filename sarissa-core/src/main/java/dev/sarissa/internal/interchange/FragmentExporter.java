package dev.sarissa.internal.interchange;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.BasePath;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.DeletionFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceDataFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Describes a table's fragments as Lance's, and writes the columns that the plan cannot share. It is thread-safe. */
final class FragmentExporter {
    private final TableContext table;
    private final List<Column> columns;
    private final ExportPlan plan;
    private final ExportedSchema schema;
    private final ImportedFiles importedFiles;
    private final OwnFiles ownFiles;
    private final ObjectStore dataset;
    private final NewFiles datasetFiles;
    private final long readVersion;
    private final boolean isCopy;

    private final Map<String, Long> baseIds = new LinkedHashMap<>();
    private final Queue<String> writtenPaths = new ConcurrentLinkedQueue<>();
    private final LongAdder filesWritten = new LongAdder();
    private final LongAdder bytesWritten = new LongAdder();

    FragmentExporter(
            TableContext table,
            List<Column> columns,
            ExportPlan plan,
            ImportedFiles importedFiles,
            ExportTarget target,
            boolean isCopy) {
        this.table = table;
        this.columns = columns;
        this.plan = plan;
        this.schema = plan.schema();
        this.importedFiles = importedFiles;
        this.ownFiles = new OwnFiles(target.tableData(), columns);
        this.dataset = target.store();
        this.datasetFiles = new NewFiles(
                target.format().exportedFiles(dataset, plan.writtenVersion()),
                table.storage().objects(),
                (id, failure) -> failure);
        this.readVersion = target.nextVersion() - 1;
        this.isCopy = isCopy;
    }

    /** A copy leaves out deleted rows. Otherwise they stay, so that all files of the fragment line up. */
    LanceFragment export(Fragment fragment, FragmentSlice slice) {
        Map<DataFile, LanceDataFile.Builder> shared = new LinkedHashMap<>();
        Map<ObjectId, DataFile> firstEntries = new HashMap<>();
        List<Integer> rewritten = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            FileColumn values = plan.shared(slice, i);
            if (values != null) {
                DataFile first = firstEntries.computeIfAbsent(values.file().id(), id -> values.file());
                LanceDataFile.Builder listed = shared.computeIfAbsent(first, this::share);
                listed.addAllFieldIds(schema.storedIds(i, listed.getMinor()))
                        .addAllColumns(
                                values.file().foreign() == null
                                        ? ownFiles.leaves(
                                                fragment, columns.get(i).id(), values)
                                        : importedFiles.columns(schema.column(i), values));
            } else if (!slice.layers().get(i).isEmpty()) {
                rewritten.add(i);
            }
        }
        if (ExportPlan.isEmpty(slice)) {
            rewritten.add(0);
        }
        LanceFragment.Builder described = LanceFragment.newBuilder()
                .setId(slice.fragmentId())
                .setRows(isCopy ? fragment.liveRows() : fragment.rows());
        shared.values().forEach(described::addFiles);
        if (!rewritten.isEmpty()) {
            described.addFiles(rewrite(slice, rewritten));
        }
        if (!isCopy && slice.hidden().count() > 0) {
            described.setDeletions(writeDeletions(slice));
        }
        return described.build();
    }

    private LanceDataFile.Builder share(DataFile file) {
        DataFile.Foreign foreign = file.foreign();
        return foreign == null
                ? listed(file, ExportPlan.OWN_VERSION)
                        .setBaseId(baseId(table.storage().location() + "/" + DataFile.DIRECTORY))
                : listed(file, foreign.shape().minorVersion())
                        .setPath(foreign.path())
                        .setBaseId(baseId(foreign.base()));
    }

    private LanceDataFile.Builder rewrite(FragmentSlice slice, List<Integer> indexes) {
        FragmentSlice narrowed = new FragmentSlice(
                slice.fragmentId(),
                slice.rows(),
                isCopy ? slice.hidden() : RowSet.EMPTY,
                indexes.stream().map(slice.layers()::get).toList());
        DataFile file = Rewrites.write(
                        table, narrowed, indexes.stream().map(columns::get).toList(), datasetFiles)
                .file();
        writtenPaths.add(file.path());
        filesWritten.increment();
        bytesWritten.add(file.bytes());
        LanceDataFile.Builder listed = listed(file, plan.writtenVersion());
        indexes.forEach(index -> listed.addAllFieldIds(schema.storedIds(index, listed.getMinor())));
        IntStream.range(0, listed.getFieldIdsCount()).forEach(listed::addColumns);
        return listed;
    }

    private DeletionFile writeDeletions(FragmentSlice slice) {
        DeletionFile deletions = DeletionFile.newBuilder()
                .setIsBitmap(true)
                .setReadVersion(readVersion)
                .setId(table.environment().randomLong() >>> 1)
                .setRows(slice.hidden().count())
                .build();
        String path = DeletionFiles.DIRECTORY + "/" + DeletionFiles.name(slice.fragmentId(), deletions);
        writtenPaths.add(path);
        dataset.put(path, DeletionFiles.bitmap(table.storage().load(slice.hidden())));
        return deletions;
    }

    private static LanceDataFile.Builder listed(DataFile file, int minorVersion) {
        return LanceDataFile.newBuilder()
                .setPath(file.id() + DataFile.EXTENSION)
                .setBytes(file.bytes())
                .setMajor(2)
                .setMinor(minorVersion);
    }

    /** Ids start at 1, because Lance takes 0 for a base that has not been given one yet. */
    private synchronized long baseId(String directory) {
        return baseIds.computeIfAbsent(directory, key -> baseIds.size() + 1L);
    }

    synchronized List<BasePath> bases() {
        return baseIds.entrySet().stream()
                .map(base -> BasePath.newBuilder()
                        .setId(base.getValue())
                        .setLocation(base.getKey())
                        .build())
                .toList();
    }

    long filesWritten() {
        return filesWritten.sum();
    }

    long bytesWritten() {
        return bytesWritten.sum();
    }

    /** Deletes all that was written into the dataset. */
    void discard() {
        dataset.delete(List.copyOf(writtenPaths));
    }
}
