package dev.sarissa.internal.write;

import dev.sarissa.IndexType;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.index.Indexes;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.types.Batches;
import java.util.List;

/** Builds the index of one column of one data file. */
record IndexTask(TableAddress table, TableSchema column, IndexType type, FileColumn file, long cutoffMillis)
        implements FileTask {

    /** An index, and the column that it describes. */
    record Built(Target target, IndexFile index) implements FileTask.Built {}

    static Target target(FileColumn column, IndexType type) {
        return new Target(column.file().id(), type + " " + column.position());
    }

    @Override
    public Target target() {
        return target(file, type);
    }

    @Override
    public Built execute(TableContext context) {
        FragmentSlice all =
                new FragmentSlice(0, file.file().rows(), RowSet.EMPTY, List.of(List.of(Values.whole(file))));
        IndexFile index = Indexes.build(
                context.storage().objects(),
                file,
                type,
                cutoffMillis,
                action -> Batches.drain(context.reader().readAll(List.of(all).iterator(), column.columns()), action));
        return new Built(target(), index);
    }
}
