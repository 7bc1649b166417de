package dev.sarissa.internal.write.sink;

import static java.util.Objects.requireNonNull;

import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.MisfitException;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.RowCopier;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Writes new values of some columns to one data file, checking and casting them on the way. */
public final class ValueWriter implements AutoCloseable {
    private final JoiningWriter file;
    private final DataFiles files;
    private final List<Field> fields;
    private @Nullable Schema lastSchema;
    private @Nullable ColumnMatcher lastMatcher;
    /** The fragment that the function last saw, and how many of its rows. */
    private long computedFragmentId = -1;

    private long computedRows;

    public ValueWriter(DataFiles files, ObjectId id, List<Column> columns) {
        this.files = files;
        fields = columns.stream().map(Column::field).toList();
        file = new JoiningWriter(files, id, columns);
    }

    public int rows() {
        return file.rows();
    }

    public long bytesInMemory() {
        return file.bytesInMemory();
    }

    /** Writes a batch that has the columns by name. After a failure, the writer can only be closed. */
    public void write(VectorSchemaRoot batch) {
        matcherFor(batch).arrange(batch, rows(), files.allocator(), file::write);
    }

    /** Writes some rows of a batch that a {@link ColumnMatcher} has arranged. */
    public void writeArranged(VectorSchemaRoot batch, int start, int count) {
        file.write(batch, start, count);
    }

    private ColumnMatcher matcherFor(VectorSchemaRoot batch) {
        if (lastMatcher == null || !batch.getSchema().equals(lastSchema)) {
            lastMatcher = ColumnMatcher.all(batch.getSchema(), PlainTypes.NO_DICTIONARIES, fields);
            lastSchema = batch.getSchema();
        }
        return lastMatcher;
    }

    /** Writes the values for {@code rows} rows of a fragment. */
    public void copy(ArrowReader values, long fragmentId, int rows) {
        ColumnMatcher matcher = ColumnMatcher.all(Batches.schema(values), values, fields);
        AtomicLong given = new AtomicLong();
        Batches.forEach(values, batch -> {
            long firstRow = given.getAndAdd(batch.getRowCount());
            if (given.get() <= rows) {
                matcher.arrange(batch, firstRow, files.allocator(), file::write);
            }
        });
        if (given.get() != rows) {
            throw new InvalidInputException(
                    "Fragment %d needs values for %d rows, but %d were given. Give one for each row, in order."
                            .formatted(fragmentId, rows, given.get()));
        }
    }

    /** Writes what a function makes of a fragment's inputs, and closes them. */
    public void compute(ArrowReader inputs, FunctionBatches function, long fragmentId) {
        Batches.drain(inputs, input -> compute(input, function, fragmentId));
    }

    /** Writes what a function makes of one batch of a fragment's inputs. */
    public void compute(VectorSchemaRoot input, FunctionBatches function, long fragmentId) {
        if (fragmentId != computedFragmentId) {
            computedFragmentId = fragmentId;
            computedRows = 0;
        }
        for (int start = 0; start < input.getRowCount(); ) {
            int count = Math.min(input.getRowCount() - start, function.rowsMax());
            if (count == input.getRowCount()) {
                computeWhole(input, function, fragmentId);
                return;
            }
            try (VectorSchemaRoot part = RowCopier.newBatch(input.getSchema(), files.allocator())) {
                RowCopier.copy(input, start, count, part, 0);
                part.setRowCount(count);
                computeWhole(part, function, fragmentId);
            }
            start += count;
        }
    }

    private void computeWhole(VectorSchemaRoot input, FunctionBatches function, long fragmentId) {
        int rows = input.getRowCount();
        try (VectorSchemaRoot output = call(function, input, fragmentId)) {
            checkRowCount(output, rows, fragmentId);
            AtomicLong bytes = new AtomicLong();
            try {
                matcherFor(output).arrange(output, computedRows, files.allocator(), piece -> {
                    bytes.addAndGet(Batches.bytes(piece));
                    file.write(piece);
                });
            } catch (InvalidInputException e) {
                throw failed(fragmentId, e.getMessage(), e);
            }
            function.saw(rows, bytes.get());
        }
        computedRows += rows;
    }

    private VectorSchemaRoot call(FunctionBatches function, VectorSchemaRoot input, long fragmentId) {
        try {
            return requireNonNull(function.apply(input), "it returned null");
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            // A function that casts its own results knows only the row in its batch.
            String row = MisfitException.behind(e)
                    .map(misfit -> " The value is in " + misfit.place(computedRows) + ".")
                    .orElse("");
            throw failed(fragmentId, (e instanceof SarissaException ? e.getMessage() : e.toString()) + row, e);
        }
    }

    private static void checkRowCount(VectorSchemaRoot output, int rows, long fragmentId) {
        int returned = output.getFieldVectors().stream()
                .mapToInt(FieldVector::getValueCount)
                .filter(count -> count != rows)
                .findFirst()
                .orElse(output.getRowCount());
        if (returned != rows) {
            throw failed(fragmentId, "it returned %d rows for a batch of %d.".formatted(returned, rows), null);
        }
    }

    private static FunctionFailedException failed(long fragmentId, @Nullable String reason, @Nullable Throwable cause) {
        return new FunctionFailedException(
                "The function failed on fragment %d: %s".formatted(fragmentId, reason), fragmentId, cause);
    }

    /** Completes the file, and closes the writer. */
    public WrittenFile finish() {
        return file.finish();
    }

    @Override
    public void close() {
        file.close();
    }
}
