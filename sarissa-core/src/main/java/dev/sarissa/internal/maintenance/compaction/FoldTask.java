package dev.sarissa.internal.maintenance.compaction;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/** Rewrites some columns of one fragment, each as a single patch. No row moves. */
record FoldTask(PlanContext context, SourceFragment source, List<Integer> fieldIds) implements CompactionTask {
    @Override
    public List<SourceFragment> sources() {
        return List.of(source);
    }

    @Override
    public int newFragments() {
        return 0;
    }

    @Override
    public boolean movesRows() {
        return false;
    }

    @Override
    public CompactionResult execute(TableContext table) {
        long startMillis = context.readVersions().startMillis(table.environment());
        Supplier<ObjectId> ids = table.storage().ids(ObjectId.NO_OWNER, startMillis);
        SortedMap<Integer, Values> folded = new TreeMap<>();
        for (int fieldId : fieldIds) {
            List<Column> column = List.of(requireNonNull(context.schema().find(fieldId)));
            RoaringBitmap rows = source.written(fieldId, table.storage());
            FragmentSlice slice = source.slice(column, RowSet.EMPTY).showing(rows);
            int count = rows.getCardinality();
            List<WrittenFile> files =
                    CompactionTask.copy(table, List.of(slice).iterator(), column, List.of(count), ids);
            folded.put(
                    fieldId,
                    new Values(
                            files.get(0).column(0),
                            RowSet.all(count),
                            table.storage().store(rows, ids)));
        }
        return new FoldResult(context.table(), context.readVersions(), startMillis, source.id(), folded);
    }
}
