package dev.sarissa.internal.computed;

import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Raises the {@link Settled} mark of a computed column, so that later searches for work start further on. */
public record Settler(Draft draft, ColumnCells column, StateWriter states) {
    /** A fragment with work needs marks to lie below the mark, and one commit writes at most so many. */
    private static final int PINNED_MAX = 1024;

    private static final int BEHIND_FROM = 64;

    /**
     * Moves the mark past the last fragment with no work that lies below an id.
     *
     * @param fresh fragments that are known to have none
     */
    public void advance(long belowId, RoaringBitmap fresh) {
        long mark = column.settledBelow();
        List<Entry<Fragment>> withWork = new ArrayList<>();
        int pinned = 0;
        Iterator<Entry<Fragment>> fragments = draft.fragmentsFrom(mark)
                .takeWhile(entry -> entry.key() < belowId)
                .iterator();
        while (pinned + withWork.size() <= PINNED_MAX && fragments.hasNext()) {
            Entry<Fragment> next = fragments.next();
            if (!fresh.contains((int) next.key())
                    && column.states(next.key(), next.value()).hasWork()) {
                withWork.add(next);
            } else {
                withWork.forEach(entry -> states.settle(column, entry.key(), entry.value()));
                pinned += withWork.size();
                withWork.clear();
                mark = next.key() + 1;
            }
        }
        draft.setSettledBelow(column.fieldId(), mark);
    }

    /** Whether so many fragments with no work lie just above a column's mark, as after a compaction, that it is worth a commit. */
    public static boolean isBehind(ColumnCells column) {
        return column.content()
                        .fragmentsFrom(column.settledBelow())
                        .limit(PINNED_MAX)
                        .filter(entry ->
                                !column.states(entry.key(), entry.value()).hasWork())
                        .limit(BEHIND_FROM)
                        .count()
                == BEHIND_FROM;
    }

    /** Clears the marks that show work in rows which have since been deleted. */
    public void tidy() {
        long mark = column.settledBelow();
        new FragmentSearch(draft, 0)
                .withWork(column, false)
                .fragments()
                .takeWhile(entry -> entry.key() < mark)
                .filter(entry -> !column.states(entry.key(), entry.value()).hasWork())
                .forEach(entry -> states.settle(column, entry.key(), entry.value()));
    }
}
