package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.BatchFunction;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.data.Batches;
import dev.sarissa.internal.data.ColumnMatcher;
import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.data.DataFiles;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.ObjectId;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Writes new values of some columns to one data file, checking names, types and row counts on the way. */
public final class ValueWriter implements AutoCloseable {
    private final DataFileWriter file;
    private final List<Field> fields;
    private @Nullable Schema lastSchema;
    private @Nullable ColumnMatcher lastMatcher;

    public ValueWriter(DataFiles files, ObjectId id, List<Column> columns) {
        fields = columns.stream().map(Column::field).toList();
        file = new JoiningWriter(files, id, columns);
    }

    public int rows() {
        return file.rows();
    }

    public long bytesInMemory() {
        return file.bytesInMemory();
    }

    /** Writes a batch that has the columns by name. */
    public void write(VectorSchemaRoot batch) {
        file.write(arrange(batch));
    }

    private VectorSchemaRoot arrange(VectorSchemaRoot batch) {
        if (lastMatcher == null || !batch.getSchema().equals(lastSchema)) {
            lastMatcher = ColumnMatcher.all(batch.getSchema(), fields);
            lastSchema = batch.getSchema();
        }
        return lastMatcher.arrange(batch);
    }

    /** Writes the values for {@code rows} rows of a fragment. */
    public void copy(ArrowReader values, long fragmentId, int rows) {
        ColumnMatcher matcher = ColumnMatcher.all(Batches.schema(values), fields);
        AtomicLong given = new AtomicLong();
        Batches.forEach(values, batch -> {
            if (given.addAndGet(batch.getRowCount()) <= rows) {
                file.write(matcher.arrange(batch));
            }
        });
        if (given.get() != rows) {
            throw new InvalidInputException(
                    "Fragment %d needs values for %d rows, but %d were given. Give one for each row, in order."
                            .formatted(fragmentId, rows, given.get()));
        }
    }

    /** Writes what a function makes of a fragment's inputs, and closes them. */
    public void compute(ArrowReader inputs, BatchFunction function, long fragmentId) {
        Batches.drain(inputs, input -> compute(input, function, fragmentId));
    }

    /** Writes what a function makes of one batch of a fragment's inputs. */
    public void compute(VectorSchemaRoot input, BatchFunction function, long fragmentId) {
        int rows = input.getRowCount();
        try (VectorSchemaRoot output = call(function, input, fragmentId)) {
            file.write(checked(output, rows, fragmentId));
        }
    }

    private static VectorSchemaRoot call(BatchFunction function, VectorSchemaRoot input, long fragmentId) {
        try {
            return requireNonNull(function.apply(input), "it returned null");
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw failed(fragmentId, e instanceof SarissaException ? e.getMessage() : e.toString(), e);
        }
    }

    private VectorSchemaRoot checked(VectorSchemaRoot output, int rows, long fragmentId) {
        int returned = output.getFieldVectors().stream()
                .mapToInt(FieldVector::getValueCount)
                .filter(count -> count != rows)
                .findFirst()
                .orElse(output.getRowCount());
        if (returned != rows) {
            throw failed(fragmentId, "it returned %d rows for a batch of %d.".formatted(returned, rows), null);
        }
        try {
            return arrange(output);
        } catch (InvalidInputException e) {
            throw failed(fragmentId, e.getMessage(), e);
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
