package dev.sarissa.internal.job;

import dev.sarissa.BatchFunction;
import dev.sarissa.CorruptTableException;
import dev.sarissa.JobResult;
import dev.sarissa.JobTask;
import dev.sarissa.SarissaException;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.CellWriter;
import dev.sarissa.internal.write.sink.FunctionBatches;
import dev.sarissa.types.Batches;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A job's task.
 *
 * @param slice shows the task's rows of the input columns
 */
public record ValueTask(
        TableAddress table,
        ObjectId jobId,
        long notBeforeMillis,
        TableSchema inputs,
        TableSchema outputs,
        FragmentSlice slice,
        ReadStamps readStamps)
        implements JobTask {
    /** A task's result. */
    public record Result(ObjectId jobId, WrittenCells cells, ReadStamps readStamps) implements JobResult {
        @Override
        public long fragmentId() {
            return cells.fragmentId();
        }

        @Override
        public long rows() {
            return cells.rows().count();
        }

        StagedFile file() {
            return new StagedFile(cells, readStamps);
        }
    }

    @Override
    public long fragmentId() {
        return slice.fragmentId();
    }

    @Override
    public long rows() {
        return slice.visibleRows();
    }

    @Override
    public ArrowReader read(Session session) {
        return read(table.in(session));
    }

    private ArrowReader read(TableContext context) {
        return read(
                context,
                inputs,
                List.of(slice),
                failure -> readStamps.expiry().explains(failure, context.log())
                        ? readStamps.expired(fragmentId(), failure)
                        : failure);
    }

    /** Reads the slices of some tasks of one job in turn. {@code explain} gives the error for a file that is missing. */
    static ArrowReader read(
            TableContext context,
            TableSchema inputs,
            List<FragmentSlice> slices,
            Function<CorruptTableException, SarissaException> explain) {
        // The reader tells columns apart by id, and columns that are not in the table yet all have the same one.
        List<Column> columns = new ArrayList<>();
        for (Column column : inputs.columns()) {
            columns.add(
                    column.id() == JobDefinition.NEW
                            ? new Column(Integer.MAX_VALUE - columns.size(), column.field())
                            : column);
        }
        return context.reader().readAll(slices.iterator(), columns, explain);
    }

    @Override
    public JobResult write(Session session, ArrowReader values) {
        TableContext context = table.in(session);
        try (CellWriter cells = writer(context)) {
            cells.copy(List.of(asRun(context)), values);
            return result(cells.finish().get(0));
        }
    }

    @Override
    public JobResult run(Session session, BatchFunction function) {
        TableContext context = table.in(session);
        try (CellWriter cells = writer(context)) {
            FunctionBatches batches = new FunctionBatches(function, outputs.fields());
            compute(context, cells, inputs -> {
                cells.compute(inputs, batches);
                return true;
            });
            return result(cells.finish().get(0));
        }
    }

    /** Begins its run, and hands on its inputs for as long as they are wanted. If that fails, the run is abandoned. */
    void compute(TableContext context, CellWriter cells, Predicate<VectorSchemaRoot> wantsMore) {
        cells.begin(asRun(context));
        try {
            Batches.drainWhile(read(context), wantsMore);
        } catch (RuntimeException | Error e) {
            cells.abandon();
            throw e;
        }
    }

    TaskToken token(TableContext context, long jobKey) {
        return new TaskToken(jobKey, fragmentId(), readStamps, slice.visible(context.storage()));
    }

    private CellWriter.Run asRun(TableContext context) {
        return new CellWriter.Run(readStamps.version(), fragmentId(), slice.visible(context.storage()));
    }

    /** A writer for this task and any other of its version. */
    CellWriter writer(TableContext context) {
        return writer(context, jobId, notBeforeMillis, outputs);
    }

    /** Its ids mark the files as the job's, so that cleanup keeps them before they are staged. */
    static CellWriter writer(TableContext context, ObjectId jobId, long notBeforeMillis, TableSchema outputs) {
        Supplier<ObjectId> ids = context.storage().ids(jobId.owner(), notBeforeMillis);
        return new CellWriter(context, outputs.columns(), ids, CellWriter.Sharing.COLUMNS);
    }

    public Result result(WrittenCells cells) {
        return new Result(jobId, cells, readStamps);
    }
}
