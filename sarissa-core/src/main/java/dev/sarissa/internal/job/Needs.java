package dev.sarissa.internal.job;

import dev.sarissa.internal.computed.CellStates;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a job's outputs lack in one fragment, whatever the job has staged. Its sets may be shared, so nobody changes them.
 *
 * @param wanted by output, the cells that take a value if the job has one
 * @param undone by output, those that the job has to compute before it can finish
 * @param waiting the rows in which an input is not ready
 * @param excluded the rows that would be undone but for the job's filter
 * @param states by output, for a job that leaves definitions. Otherwise it is empty
 */
record Needs(
        List<RoaringBitmap> wanted,
        List<RoaringBitmap> undone,
        RoaringBitmap waiting,
        RoaringBitmap excluded,
        List<CellStates> states,
        KnownCells known) {
    RoaringBitmap anyUndone() {
        return RoaringBitmap.or(undone.iterator());
    }
}
