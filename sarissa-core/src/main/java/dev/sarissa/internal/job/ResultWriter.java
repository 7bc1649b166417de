package dev.sarissa.internal.job;

import dev.sarissa.JobResult;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.write.sink.ValueWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values of a job's tasks in turn. Small tasks share a file, since a file of a few rows costs as much to
 * write as one of thousands.
 */
final class ResultWriter implements AutoCloseable {
    /** One zone, so that sharing makes pruning no coarser than it is within any file. */
    private static final int SHARED_ROWS_MAX = IndexFile.ZONE_ROWS;

    private static final long SHARED_BYTES_MAX = 256 << 10;

    /** Finishing a file mostly waits for the store. */
    private static final int FILES_FINISHING_MAX = 8;

    private final TableContext table;
    private final List<JobResult> results = new ArrayList<>();
    private final Deque<CompletableFuture<List<JobResult>>> finishing = new ArrayDeque<>();
    private @Nullable OpenFile open;

    ResultWriter(TableContext table) {
        this.table = table;
    }

    void write(ValueTask task, ArrowReader values) {
        if (open != null && !open.admits(task)) {
            finishOpenFile();
        }
        if (open == null) {
            open = new OpenFile(task);
        }
        open.add(task, values);
    }

    /** Waits until every file is durable, and returns a result for each task. */
    List<JobResult> finish() {
        finishOpenFile();
        while (!finishing.isEmpty()) {
            results.addAll(Parallel.join(finishing.remove()));
        }
        return results;
    }

    private void finishOpenFile() {
        if (finishing.size() == FILES_FINISHING_MAX) {
            results.addAll(Parallel.join(finishing.remove()));
        }
        if (open != null) {
            finishing.add(CompletableFuture.supplyAsync(
                    open::finish, table.environment().executor()));
            open = null;
        }
    }

    /** No write outlives this call. */
    @Override
    public void close() {
        finishing.forEach(result -> result.handle((done, failure) -> true).join());
        if (open != null) {
            open.file.close();
            open = null;
        }
    }

    private final class OpenFile {
        private final ValueWriter file;
        private final long version;
        private final Map<Long, ValueTask> tasks = new LinkedHashMap<>();

        OpenFile(ValueTask first) {
            file = new ValueWriter(
                    table.files(), first.ids(table).get(), first.outputs().columns());
            version = first.readStamps().version();
        }

        /**
         * Other jobs name a borrowed value by its file, so a file must not hold two values for one row. Different
         * fragments of one version have no row in common.
         */
        boolean admits(ValueTask task) {
            return task.readStamps().version() == version
                    && !tasks.containsKey(task.fragmentId())
                    && file.rows() + task.rows() <= SHARED_ROWS_MAX
                    && file.bytesInMemory() < SHARED_BYTES_MAX;
        }

        void add(ValueTask task, ArrowReader values) {
            file.copy(values, task.fragmentId(), (int) task.rows());
            tasks.put(task.fragmentId(), task);
        }

        List<JobResult> finish() {
            try (file) {
                WrittenFile written = file.finish();
                List<JobResult> shares = new ArrayList<>(tasks.size());
                int firstRow = 0;
                for (ValueTask task : tasks.values()) {
                    shares.add(task.result(table, written, firstRow));
                    firstRow += (int) task.rows();
                }
                return shares;
            }
        }
    }
}
