package dev.sarissa.internal.filter;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/**
 * What statistics can check of a filter: every row that matches meets it. Negation has been pushed down to the probes,
 * so candidates are only ever intersected and united, and too many of them can never hide a row.
 */
public sealed interface PruningRule permits PruningRule.Group, ColumnProbe {
    /** False only if no row meets it, given which probes some row may pass. */
    boolean mayHold(Predicate<ColumnProbe> mayPass);

    /**
     * Those of {@code rows} that may meet it. No bitmap is changed, and the result may be the one passed in.
     *
     * @param mayPass gives those of some rows that may pass a probe
     */
    RoaringBitmap narrow(RoaringBitmap rows, BiFunction<ColumnProbe, RoaringBitmap, RoaringBitmap> mayPass);

    /** Met if all its parts are, and so always if it has none; or, without {@code needsAll}, if one of them is. */
    record Group(boolean needsAll, List<PruningRule> parts) implements PruningRule {
        @Override
        public boolean mayHold(Predicate<ColumnProbe> mayPass) {
            for (PruningRule part : parts) {
                if (part.mayHold(mayPass) != needsAll) {
                    return !needsAll;
                }
            }
            return needsAll;
        }

        @Override
        public RoaringBitmap narrow(RoaringBitmap rows, BiFunction<ColumnProbe, RoaringBitmap, RoaringBitmap> mayPass) {
            RoaringBitmap undecided = rows;
            for (int i = 0; i < parts.size() && !undecided.isEmpty(); i++) {
                RoaringBitmap passing = parts.get(i).narrow(undecided, mayPass);
                undecided = needsAll ? passing : RoaringBitmap.andNot(undecided, passing);
            }
            return needsAll ? undecided : RoaringBitmap.andNot(rows, undecided);
        }
    }
}
