package dev.sarissa.internal.job;

import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a job stands with the live rows of one fragment.
 *
 * @param scope the rows that the job covers
 * @param undone those of them with a cell that the table does not have yet
 * @param choices for each output, the staged values that are the ones to publish; no two share a row
 */
record FragmentWork(RoaringBitmap scope, RoaringBitmap undone, List<List<ChosenValues>> choices) {
    /**
     * Values from one staged file.
     *
     * @param waiting the rows that were computed from another job's values, which are not published yet
     * @param contested the rows that another job has published since they were read
     */
    record ChosenValues(
            StagedFile file,
            Placement placement,
            RoaringBitmap waiting,
            RoaringBitmap contested,
            @Nullable Patch rival) {
        Values toValues(int output) {
            return placement.toValues(file.content().column(output), RowSet::of);
        }
    }

    RoaringBitmap staged() {
        RoaringBitmap staged = new RoaringBitmap();
        choices.forEach(
                output -> output.forEach(choice -> staged.or(choice.placement().rows())));
        return staged;
    }

    RoaringBitmap pending() {
        return RoaringBitmap.andNot(undone, staged());
    }
}
