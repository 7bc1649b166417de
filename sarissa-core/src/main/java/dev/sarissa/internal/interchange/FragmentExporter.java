package dev.sarissa.internal.interchange;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFiles;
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
import org.jspecify.annotations.Nullable;

/** Describes a table's fragments as Lance's, and writes the columns that the plan cannot share. It is thread-safe. */
final class FragmentExporter {
    private final TableContext table;
    private final List<Column> columns;
    private final ExportPlan plan;
    private final ExportedSchema schema;
    private final ImportedFiles importedFiles;
    private final OwnFiles ownFiles;
    private final ObjectStore dataset;
    private final DataFiles datasetFiles;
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
        this.datasetFiles = target.files(plan.writtenVersion());
        this.readVersion = target.nextVersion() - 1;
        this.isCopy = isCopy;
    }

    /** A copy leaves out deleted rows. Otherwise they stay, so that all files of the fragment line up. */
    LanceFragment export(Fragment fragment, FragmentSlice slice) {
        Map<DataFile, LanceFragment.Contents> shared = new LinkedHashMap<>();
        Map<ObjectId, DataFile> firstEntries = new HashMap<>();
        List<Integer> rewritten = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            FileColumn values = plan.shared(slice, i);
            if (values != null) {
                DataFile first = firstEntries.computeIfAbsent(values.file().id(), id -> values.file());
                LanceFragment.Contents contents = shared.computeIfAbsent(first, file -> noContents(minorVersion(file)));
                contents.fieldIds().addAll(schema.storedIds(i, contents.minor()));
                contents.columns()
                        .addAll(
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
        List<LanceFragment.File> files = new ArrayList<>();
        shared.forEach((file, contents) -> files.add(share(file, contents)));
        if (!rewritten.isEmpty()) {
            files.add(rewrite(slice, rewritten));
        }
        return isCopy
                ? new LanceFragment(slice.fragmentId(), fragment.liveRows(), files, null)
                : new LanceFragment(slice.fragmentId(), fragment.rows(), files, writeDeletions(slice));
    }

    private static int minorVersion(DataFile file) {
        DataFile.Foreign foreign = file.foreign();
        return foreign == null ? ExportPlan.OWN_VERSION : foreign.shape().minorVersion();
    }

    private LanceFragment.File share(DataFile file, LanceFragment.Contents contents) {
        DataFile.Foreign foreign = file.foreign();
        return foreign == null
                ? new LanceFragment.File(
                        name(file),
                        baseId(table.storage().location() + "/" + DataFile.DIRECTORY),
                        file.bytes(),
                        contents)
                : new LanceFragment.File(foreign.path(), baseId(foreign.base()), file.bytes(), contents);
    }

    private LanceFragment.File rewrite(FragmentSlice slice, List<Integer> indexes) {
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
        LanceFragment.Contents contents = noContents(plan.writtenVersion());
        indexes.forEach(index -> contents.fieldIds().addAll(schema.storedIds(index, contents.minor())));
        IntStream.range(0, contents.fieldIds().size()).forEach(contents.columns()::add);
        return new LanceFragment.File(name(file), LanceFragment.NO_BASE, file.bytes(), contents);
    }

    private LanceFragment.@Nullable Deletions writeDeletions(FragmentSlice slice) {
        if (slice.hidden().count() == 0) {
            return null;
        }
        long id = table.environment().randomLong() >>> 1;
        LanceFragment.Deletions deletions = new LanceFragment.Deletions(
                true, readVersion, id, slice.hidden().count(), LanceFragment.NO_BASE);
        String path = LanceFragment.Deletions.DIRECTORY + "/" + deletions.name(slice.fragmentId());
        writtenPaths.add(path);
        dataset.put(path, DeletionFiles.bitmap(table.storage().load(slice.hidden())));
        return deletions;
    }

    private static LanceFragment.Contents noContents(int minorVersion) {
        return new LanceFragment.Contents(2, minorVersion, new ArrayList<>(), new ArrayList<>());
    }

    private static String name(DataFile file) {
        return file.id() + DataFile.EXTENSION;
    }

    /** Ids start at 1, because Lance takes 0 for a base that has not been given one yet. */
    private synchronized long baseId(String directory) {
        return baseIds.computeIfAbsent(directory, key -> baseIds.size() + 1L);
    }

    synchronized List<Manifest.Base> bases() {
        return baseIds.entrySet().stream()
                .map(base -> new Manifest.Base(base.getValue(), base.getKey(), false))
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
