package dev.sarissa.internal.job;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.write.CellWriter;
import dev.sarissa.internal.write.sink.CallFailure;
import dev.sarissa.internal.write.sink.FunctionBatches;
import dev.sarissa.work.RowFailure;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Computes tasks so that a bad row costs one row: a batch that fails is halved until the rows that fail alone are found.
 * It is for one thread.
 *
 * <p>A function that is simply broken would be called twice for each row. A run that records errors stops at its budget.
 * Any other stops halving after some bad rows in a row, and leaves each batch that fails pending, until one succeeds.
 */
final class BadRowSearch {
    private static final int HALVED_IN_A_ROW_MAX = 32;
    private static final int FAILED_IN_A_ROW_MAX = 4096;

    /** Halving gives the function a batch's rows three times in all, so after a failure batches have at most so many. */
    private static final int CAREFUL_ROWS = 1024;

    /** Until then, a batch has so many rows, or this share of those that have succeeded, to bound what its failure wastes. */
    private static final int FIRST_ROWS = 8192;

    private static final int SHARE_OF_SUCCEEDED = 64;

    private final TableContext table;
    private final FunctionBatches function;
    private final boolean findsEveryRow;
    private long succeeded;
    private boolean hasFailed;
    private long inARow;

    /**
     * What came of a task.
     *
     * @param hasValues whether the writer has a run for it
     * @param cause what the function threw on the first of the failures
     */
    record Outcome(
            boolean hasValues,
            List<RowFailure> failures,
            @Nullable Throwable cause) {}

    BadRowSearch(TableContext table, FunctionBatches function, boolean findsEveryRow) {
        this.table = table;
        this.function = function;
        this.findsEveryRow = findsEveryRow;
    }

    /**
     * Writes the values of the rows that have any. It gives up the rest once it has more failures than {@code errorsLeft}.
     *
     * @throws FunctionFailedException if no single row is to blame. The writer then keeps what it had before
     */
    Outcome compute(ValueTask task, CellWriter cells, long errorsLeft) {
        inARow = Math.min(inARow, HALVED_IN_A_ROW_MAX - 2); // So each task can name a row.
        Search search = new Search(task, cells, errorsLeft);
        task.compute(table, cells, batch -> {
            search.inPieces(batch, 0, batch.getRowCount());
            return !search.hasGivenUp();
        });
        return new Outcome(cells.endRun(), search.failures, search.cause);
    }

    private int batchRows() {
        return (int) Math.min(
                function.rowsMax(), hasFailed ? CAREFUL_ROWS : Math.max(FIRST_ROWS, succeeded / SHARE_OF_SUCCEEDED));
    }

    private final class Search {
        private final ValueTask task;
        private final CellWriter cells;
        private final long errorsLeft;
        private final List<RowFailure> failures = new ArrayList<>();
        private @Nullable Throwable cause;

        /** The task's rows that have been written or skipped, and those of them that were skipped. */
        private int position;

        private int skipped;

        Search(ValueTask task, CellWriter cells, long errorsLeft) {
            this.task = task;
            this.cells = cells;
            this.errorsLeft = errorsLeft;
        }

        boolean hasGivenUp() {
            return failures.size() > errorsLeft || (!findsEveryRow && inARow >= FAILED_IN_A_ROW_MAX);
        }

        void inPieces(VectorSchemaRoot batch, int from, int to) {
            for (int start = from, count; start < to && !hasGivenUp(); start += count) {
                count = Math.min(to - start, batchRows());
                attempt(batch, start, start + count);
            }
        }

        private void attempt(VectorSchemaRoot batch, int from, int to) {
            int first = position;
            try {
                function.call(batch, from, to - from, position, table.files().allocator(), values -> {
                    cells.write(values);
                    position += values.getRowCount();
                });
                succeeded += to - from;
                inARow = 0;
            } catch (CallFailure failure) {
                hasFailed = true;
                if (Thread.currentThread().isInterrupted()) {
                    throw failure.onFragment(task.fragmentId());
                }
                narrow(batch, from + position - first, to, failure);
            }
        }

        private void narrow(VectorSchemaRoot batch, int from, int to, CallFailure failure) {
            int count = to - from;
            if (count == 1) {
                cause = failures.isEmpty() ? failure.getCause() : cause;
                failures.add(failure.onRow(position));
            }
            if (count == 1 || (!findsEveryRow && inARow >= HALVED_IN_A_ROW_MAX)) {
                cells.skip(count);
                position += count;
                skipped += count;
                inARow += count;
                return;
            }
            int skippedBefore = skipped;
            inPieces(batch, from, from + count / 2);
            inPieces(batch, from + count / 2, to);
            // A function that gives one value for a whole batch must not pass for right by being called on single rows.
            if (failure.isWrongResult() && skipped == skippedBefore) {
                throw failure.onFragment(task.fragmentId());
            }
        }
    }
}
