package dev.sarissa.internal.write.sink;

import static java.util.Objects.requireNonNull;

import dev.sarissa.BatchFunction;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.MisfitException;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.RowBytes;
import dev.sarissa.types.RowCopier;
import dev.sarissa.work.RowFailure;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A function, and how many rows to give it at once so that its results stay within a batch's bytes. Results of a varying
 * size are known only once they exist, so the first call gets few rows. Threads may share one, and what it has learned.
 */
public final class FunctionBatches {
    private static final int FIRST_ROWS = 64;
    private static final int GROWTH_MAX = 32;

    private final BatchFunction function;
    private final List<Field> outputs;
    private final AtomicInteger rowsMax;

    public FunctionBatches(BatchFunction function, List<Field> outputs) {
        this.function = function;
        this.outputs = outputs;
        int fixedRows =
                rowsWithin(outputs.stream().mapToLong(ColumnTypes::fixedBytes).sum());
        boolean varies = outputs.stream().anyMatch(ColumnTypes::variesInSize);
        rowsMax = new AtomicInteger(varies ? Math.min(FIRST_ROWS, fixedRows) : fixedRows);
    }

    /**
     * Passes on what the function makes of a batch, cast to the outputs.
     *
     * @param firstRow the number that messages give to the batch's first row
     * @throws FunctionFailedException if it throws, or returns what the outputs cannot hold
     */
    public void apply(
            VectorSchemaRoot inputs,
            long fragmentId,
            int firstRow,
            BufferAllocator allocator,
            Consumer<VectorSchemaRoot> results) {
        for (int start = 0, count; start < inputs.getRowCount(); start += count) {
            count = Math.min(inputs.getRowCount() - start, rowsMax());
            try {
                call(inputs, start, count, firstRow + start, allocator, results);
            } catch (CallFailure failure) {
                throw failure.onFragment(fragmentId);
            }
        }
    }

    public int rowsMax() {
        return rowsMax.get();
    }

    /** Makes one call of the function, for some rows of a batch. Results for the first of them may precede a failure. */
    public void call(
            VectorSchemaRoot inputs,
            int start,
            int count,
            int firstRow,
            BufferAllocator allocator,
            Consumer<VectorSchemaRoot> results)
            throws CallFailure {
        if (count == inputs.getRowCount()) {
            applyWhole(inputs, firstRow, allocator, results);
            return;
        }
        try (VectorSchemaRoot part = RowCopier.newBatch(inputs.getSchema(), allocator)) {
            RowCopier.copy(inputs, start, count, part, 0);
            part.setRowCount(count);
            applyWhole(part, firstRow, allocator, results);
        }
    }

    private void applyWhole(
            VectorSchemaRoot inputs, int firstRow, BufferAllocator allocator, Consumer<VectorSchemaRoot> results)
            throws CallFailure {
        int rows = inputs.getRowCount();
        AtomicLong bytes = new AtomicLong();
        try (VectorSchemaRoot output = invoke(inputs, firstRow)) {
            checkRowCount(output, rows);
            ColumnMatcher.all(output.getSchema(), PlainTypes.NO_DICTIONARIES, outputs)
                    .arrange(output, firstRow, allocator, piece -> {
                        bytes.addAndGet(Batches.bytes(piece));
                        results.accept(piece);
                    });
        } catch (InvalidInputException e) {
            throw new CallFailure(RowFailure.WRONG_RESULT, String.valueOf(e.getMessage()), e);
        }
        int fitting = rowsWithin(bytes.get() / rows);
        rowsMax.updateAndGet(before -> (int) Math.min(fitting, Math.max(before, (long) GROWTH_MAX * rows)));
    }

    private VectorSchemaRoot invoke(VectorSchemaRoot inputs, int firstRow) throws CallFailure {
        try {
            return requireNonNull(function.apply(inputs), "it returned null");
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            // A function that casts its own results knows only the row in its batch.
            String row = MisfitException.behind(e)
                    .map(misfit -> " The value is in " + misfit.place(firstRow) + ".")
                    .orElse("");
            throw new CallFailure(
                    e.getClass().getSimpleName(), Objects.requireNonNullElse(e.getMessage(), "") + row, e);
        }
    }

    private static void checkRowCount(VectorSchemaRoot output, int rows) throws CallFailure {
        int returned = output.getFieldVectors().stream()
                .mapToInt(FieldVector::getValueCount)
                .filter(count -> count != rows)
                .findFirst()
                .orElse(output.getRowCount());
        if (returned != rows) {
            throw new CallFailure(
                    RowFailure.WRONG_RESULT, "it returned %d rows for a batch of %d.".formatted(returned, rows), null);
        }
    }

    private static int rowsWithin(long rowBytes) {
        return (int) Math.max(1, RowBytes.BATCH_BYTES / Math.max(1, rowBytes));
    }
}
