package dev.sarissa.internal.change;

import dev.sarissa.IndexType;
import dev.sarissa.IndexWorkers;
import dev.sarissa.Session;
import dev.sarissa.internal.data.Batches;
import dev.sarissa.internal.index.Indexes;
import dev.sarissa.internal.model.FileColumn;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.IndexFile;
import dev.sarissa.internal.model.RowSet;
import dev.sarissa.internal.model.TableSchema;
import dev.sarissa.internal.model.Values;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.runtime.Workers;
import dev.sarissa.internal.table.TableAddress;
import dev.sarissa.internal.table.TableContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Builds the index of one column of one data file. */
record IndexTask(TableAddress table, TableSchema column, IndexType type, FileColumn file, long cutoffMillis)
        implements IndexWorkers.Task {

    /** An index, and the data file that it describes. */
    record Built(ObjectId dataFile, IndexFile index) implements IndexWorkers.Result {}

    @Override
    public Built execute(Session session) {
        return execute(table.in(session));
    }

    Built execute(TableContext context) {
        FragmentSlice all =
                new FragmentSlice(0, file.file().rows(), RowSet.EMPTY, List.of(List.of(Values.whole(file))));
        IndexFile index = Indexes.build(
                context.storage().objects(),
                file,
                type,
                cutoffMillis,
                action -> Batches.drain(context.reader().readAll(List.of(all).iterator(), column.columns()), action));
        return new Built(file.file().id(), index);
    }

    /** The threads of this process, as workers. */
    record Local(TableContext context) implements IndexWorkers {
        @Override
        public int parallelism() {
            return Runtime.getRuntime().availableProcessors();
        }

        @Override
        public List<Result> execute(List<Task> tasks) {
            List<Result> results = Collections.synchronizedList(new ArrayList<>());
            Workers.run(
                    context.environment().executor(),
                    parallelism(),
                    tasks.iterator(),
                    task -> results.add(((IndexTask) task).execute(context)));
            return results;
        }
    }
}
