package dev.sarissa.internal.job;

import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.write.sink.CallFailure;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.RowFailure;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Where the function has failed in one run, and whether that ends the run. Its owner guards it. */
final class RunFailures {
    /** A function that fails on this many tasks in a row is taken to be broken, rather than its input to be bad. */
    private static final int TASKS_IN_A_ROW_MAX = 16;

    private final TableJob job;
    private final BackfillOptions options;
    private final Set<Long> fragments = new ConcurrentSkipListSet<>();
    private @Nullable FunctionFailedException firstFragment;
    private long tasksInARow;

    /** Each pass meets again the bad rows that are not published, so those are counted anew. */
    private long publishedRows;

    private long rowsInPass;
    private @Nullable FunctionFailedException firstRow;

    RunFailures(TableJob job, BackfillOptions options) {
        this.job = job;
        this.options = options;
    }

    /** The fragments that it has given up. Any thread may read them. */
    Set<Long> fragments() {
        return Collections.unmodifiableSet(fragments);
    }

    long rows() {
        return publishedRows + rowsInPass;
    }

    boolean isBroken() {
        return tasksInARow >= TASKS_IN_A_ROW_MAX || rows() > options.maxErrors();
    }

    void succeeded() {
        tasksInARow = 0;
    }

    /** Returns whether the fragment is new among those given up. */
    boolean add(FunctionFailedException failure) {
        tasksInARow++;
        if (firstFragment == null || failure.fragmentId() < firstFragment.fragmentId()) {
            firstFragment = failure;
        }
        return fragments.add(failure.fragmentId());
    }

    /** Stages the failures if the run may record them, and tells whether it has. */
    boolean add(TaskToken task, List<RowFailure> failures, boolean fruitless, @Nullable Throwable cause) {
        if (failures.stream()
                .anyMatch(failure ->
                        failure.row() < 0 || failure.row() >= task.rows().getCardinality())) {
            throw new InvalidInputException("A failure is of a row that its task does not have.");
        }
        boolean records = options.recordsErrors() && rows() + failures.size() <= options.maxErrors();
        if (records) {
            job.stageFailures(task, failures);
        } else if (!failures.isEmpty() && (firstRow == null || task.fragmentId() < firstRow.fragmentId())) {
            firstRow = describe(task, failures.get(0), cause);
        }
        rowsInPass += failures.size();
        tasksInARow += fruitless && !options.recordsErrors() ? 1 : 0;
        return records;
    }

    private FunctionFailedException describe(TaskToken task, RowFailure failure, @Nullable Throwable cause) {
        int offset = task.rows().select((int) failure.row());
        Long rowId = rowId(task, offset);
        String row = rowId == null ? "at offset " + offset : "with _rowid " + rowId;
        return new FunctionFailedException(
                "%s That was in the row %s.".formatted(CallFailure.describe(task.fragmentId(), failure), row),
                task.fragmentId(),
                rowId,
                cause);
    }

    /** Null if the version that the task read cannot be had, which must not hide the function's own error. */
    private @Nullable Long rowId(TaskToken task, int offset) {
        TableContext table = job.table();
        try {
            RootContent read = table.storage()
                    .findRoot(task.readStamps().version())
                    .map(table::content)
                    .orElse(null);
            Fragment fragment = read == null ? null : read.fragment(task.fragmentId());
            return read == null || fragment == null
                    ? null
                    : new CellReads(read, table.reader())
                            .rowIds(task.fragmentId(), fragment, RoaringBitmap.bitmapOf(offset))[0];
        } catch (StorageException e) {
            return null;
        }
    }

    void published() {
        if (options.recordsErrors()) {
            publishedRows += rowsInPass;
            rowsInPass = 0;
        }
    }

    void beginPass() {
        rowsInPass = 0;
        firstRow = null;
    }

    /** The error with which the run ends, if the function has failed where that is not recorded. */
    Optional<FunctionFailedException> error(long computedRows) {
        FunctionFailedException first = firstRow != null ? firstRow : firstFragment;
        if (first == null) {
            return Optional.empty();
        }
        String reason = String.valueOf(first.getMessage());
        StringBuilder text = new StringBuilder(reason).append(reason.endsWith(".") ? "" : ".");
        if (rows() > options.maxErrors()) {
            text.append(
                    " It failed on more rows than the limit of %d, so the run stopped.".formatted(options.maxErrors()));
        } else if (firstRow != null && rows() > 1) {
            text.append(" It failed on %d more.".formatted(rows() - 1));
        } else if (fragments.size() > 1) {
            text.append(" It failed on %d more.".formatted(fragments.size() - 1));
        }
        text.append(" What was computed (rows: %d) stays staged; run job '%s' again to do the rest."
                .formatted(computedRows, job.name()));
        if (firstRow != null && !options.recordsErrors() && job.definition().defines()) {
            text.append(" To publish it and record the bad rows, set on_error (--on-error) to record.");
        }
        return Optional.of(new FunctionFailedException(
                text.toString(), first.fragmentId(), first.rowId().orElse(null), first.getCause()));
    }

    void write(Encoder out) {
        out.numbers(fragments).number(tasksInARow).number(publishedRows).number(rowsInPass);
        for (FunctionFailedException first : Arrays.asList(firstFragment, firstRow)) {
            out.optional(
                    first,
                    error -> out.text(String.valueOf(error.getMessage()))
                            .number(error.fragmentId())
                            .optional(error.rowId().orElse(null), out::number));
        }
    }

    void read(Decoder in) {
        fragments.addAll(in.list(in::number));
        tasksInARow = in.number();
        publishedRows = in.number();
        rowsInPass = in.number();
        Supplier<FunctionFailedException> error =
                () -> new FunctionFailedException(in.text(), in.number(), in.optional(in::number), null);
        firstFragment = in.optional(error);
        firstRow = in.optional(error);
    }
}
