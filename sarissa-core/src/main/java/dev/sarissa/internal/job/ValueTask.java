package dev.sarissa.internal.job;

import dev.sarissa.BatchFunction;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.JobResult;
import dev.sarissa.JobTask;
import dev.sarissa.SarissaException;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.ForwardingReader;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.FunctionBatches;
import dev.sarissa.internal.write.sink.ValueWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.roaringbitmap.RoaringBitmap;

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
    public record Result(ObjectId jobId, long fragmentId, StagedFile file) implements JobResult {
        @Override
        public long rows() {
            return file.rows().count();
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
        return new ForwardingReader(context.files().allocator(), read(context, inputs, List.of(slice))) {
            @Override
            public boolean loadNextBatch() throws IOException {
                try {
                    return super.loadNextBatch();
                } catch (CorruptTableException e) {
                    throw explain(context, e);
                }
            }
        };
    }

    /** A new task reads the latest version, so damage that is taken for expiry here shows as such in that one. */
    private SarissaException explain(TableContext context, CorruptTableException failure) {
        Root latest = context.log().latest();
        if (readStamps.version() < latest.retention().floor()) {
            return new ExpiredTaskException(
                    fragmentId(), "the table no longer has its version " + readStamps.version(), failure);
        }
        boolean lenderMayBeGone = readStamps.upstreamFiles().stream().anyMatch(tag -> tag != 0)
                && readStamps.version() < latest.version()
                && latest.retention().cleanups() > 0;
        return lenderMayBeGone
                ? new ExpiredTaskException(
                        fragmentId(), "the job that it comes after no longer has its inputs", failure)
                : failure;
    }

    /** Reads the slices of some tasks of one job in turn. */
    static ArrowReader read(TableContext context, TableSchema inputs, List<FragmentSlice> slices) {
        // The reader tells columns apart by id, and columns that are not in the table yet all have the same one.
        List<Column> columns = new ArrayList<>();
        for (Column column : inputs.columns()) {
            columns.add(
                    column.id() == JobDefinition.NEW
                            ? new Column(Integer.MAX_VALUE - columns.size(), column.field())
                            : column);
        }
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        return context.reader().read(slices.iterator(), columns, all, null, Long.MAX_VALUE);
    }

    @Override
    public JobResult write(Session session, ArrowReader values) {
        return write(table.in(session), values);
    }

    Result write(TableContext context, ArrowReader values) {
        return writeFile(context, file -> file.copy(values, fragmentId(), (int) rows()));
    }

    @Override
    public JobResult run(Session session, BatchFunction function) {
        return run(table.in(session), new FunctionBatches(function, outputs.fields()));
    }

    Result run(TableContext context, FunctionBatches function) {
        return writeFile(context, file -> file.compute(read(context), function, fragmentId()));
    }

    private Result writeFile(TableContext context, Consumer<ValueWriter> fill) {
        try (ValueWriter file = new ValueWriter(context.files(), ids(context).get(), outputs.columns())) {
            fill.accept(file);
            return result(context, file.finish());
        }
    }

    /** Ids for the task's files. They mark the files as the job's, so that cleanup keeps them before they are staged. */
    public Supplier<ObjectId> ids(TableContext context) {
        return context.storage().ids(jobId.owner(), notBeforeMillis);
    }

    /** The result for a file that holds the outputs, in order, for the task's rows. */
    public Result result(TableContext context, WrittenFile file) {
        if (file.file().rows() != rows()
                || file.bounds().size() != outputs.columns().size()) {
            throw new InvalidInputException("Fragment %d needs %d rows of %d columns, but its file has %d of %d."
                    .formatted(
                            fragmentId(),
                            rows(),
                            outputs.columns().size(),
                            file.file().rows(),
                            file.bounds().size()));
        }
        return result(context, file, 0);
    }

    /** The result for a file that holds the task's rows from {@code firstRow} on, among those of other tasks. */
    Result result(TableContext context, WrittenFile file, int firstRow) {
        RoaringBitmap rows = slice.visible(context.storage());
        return new Result(
                jobId,
                fragmentId(),
                new StagedFile(context.storage().store(rows, ids(context)), file, firstRow, readStamps));
    }
}
