package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.Compaction;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.FragmentCutter;
import dev.sarissa.types.Batches;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** A task that can also run on a table that the caller already has. */
interface CompactionTask extends Compaction.Task {
    PlanContext context();

    List<SourceFragment> sources();

    CompactionResult execute(TableContext table);

    @Override
    default Compaction.Result execute(Session session) {
        return execute(context().table().in(session));
    }

    @Override
    default int sourceFragments() {
        return sources().size();
    }

    @Override
    default long sourceRows() {
        return sources().stream().mapToLong(source -> source.fragment().rows()).sum();
    }

    @Override
    default long sourceBytes() {
        return sources().stream().mapToLong(SourceFragment::bytes).sum();
    }

    /** Copies rows into new files of these sizes. If it fails, it removes them. */
    static List<WrittenFile> copy(
            TableContext table,
            Iterator<FragmentSlice> slices,
            List<Column> columns,
            List<Integer> sizes,
            Supplier<ObjectId> ids) {
        try (FragmentCutter cutter = new FragmentCutter(table.newFiles(), columns, sizes::get, Long.MAX_VALUE, ids)) {
            long[] rowsLeft = {sizes.stream().mapToLong(rows -> rows).sum()};
            Batches.drain(table.reader().readAll(slices, columns), batch -> {
                rowsLeft[0] -= batch.getRowCount();
                if (rowsLeft[0] < 0) {
                    throw new IllegalStateException("A compaction read more rows than its sources have.");
                }
                cutter.write("", batch);
            });
            if (rowsLeft[0] > 0) {
                throw new IllegalStateException("A compaction read fewer rows than its sources have.");
            }
            return cutter.finish().stream()
                    .map(fragment -> fragment.files().get(0).content())
                    .toList();
        }
    }
}
