package dev.sarissa.internal.job;

import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a job stands with the live rows of one fragment.
 *
 * @param scope the rows that the job covers
 * @param needs what the table lacks there
 * @param choices for each output, the staged values that are the ones to publish; no two share a row
 * @param failures the undone rows that have a staged failure and no staged value
 */
record FragmentWork(RoaringBitmap scope, Needs needs, List<List<ChosenValues>> choices, List<ChosenFailure> failures) {
    /**
     * Values from one staged file.
     *
     * @param awaiting the rows that were computed from another job's values, which are not published yet
     * @param contested the rows in which another writer has values that the task did not see
     * @param unchanged the rows that are known to have these values already
     */
    record ChosenValues(
            StagedFile file,
            Placement placement,
            RoaringBitmap awaiting,
            RoaringBitmap contested,
            RoaringBitmap unchanged,
            @Nullable Patch rival) {
        Values toValues(int output) {
            return placement.toValues(file.content().column(output), RowSet::of);
        }
    }

    /** Rows that have failed with one error, and those of them that await another job as values can. */
    record ChosenFailure(RowError error, RoaringBitmap rows, RoaringBitmap awaiting) {}

    /** The rows with a cell that the job is to write and has not published. */
    RoaringBitmap undone() {
        return needs.anyUndone();
    }

    RoaringBitmap staged() {
        RoaringBitmap staged = new RoaringBitmap();
        choices.forEach(
                output -> output.forEach(choice -> staged.or(choice.placement().rows())));
        return staged;
    }

    RoaringBitmap failed() {
        return RoaringBitmap.or(failures.stream().map(ChosenFailure::rows).iterator());
    }

    /** The rows to hand out. A failure is tried again until it is published, so each run meets those that it records. */
    RoaringBitmap toCompute() {
        return RoaringBitmap.andNot(undone(), staged());
    }

    RoaringBitmap pending() {
        return RoaringBitmap.andNot(toCompute(), failed());
    }

    /** The rows in which a publish would give an output other values. */
    RoaringBitmap changing(int output) {
        return RoaringBitmap.or(choices.get(output).stream()
                .map(choice -> RoaringBitmap.andNot(choice.placement().rows(), choice.unchanged()))
                .iterator());
    }
}
