package dev.sarissa.internal.computed;

import dev.sarissa.internal.metadata.Births;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.object.Bounds;
import java.util.stream.Stream;

/**
 * The fragments from some id on that have never had a value of some columns. All their cells are missing, so the table's
 * totals can count them, and a column whose backfill has just begun is as quick to describe as one that is full.
 */
public final class UnwrittenRows {
    private final RootContent content;
    private final long firstId;
    private long rows;

    /** Until it is told of some that were {@link #visited}, it counts every fragment from this id on. */
    public UnwrittenRows(RootContent content, long firstId) {
        this.content = content;
        this.firstId = firstId;
        rows = content.fragments().rowsFrom(firstId);
    }

    /** Makes a search find every fragment from the id on that has a birth file, a patch or marks in a column. */
    public FragmentSearch addWritten(FragmentSearch search, int fieldId) {
        if (fieldId < 0) {
            return search;
        }
        Stream<Entry<Fragment>> born = content.fragments()
                .scan(
                        firstId,
                        Long.MAX_VALUE,
                        subtree -> !Births.bounds(subtree, fieldId).equals(Bounds.ALL_NULL)
                                || subtree.bounds().containsKey(fieldId));
        return search.with(born.filter(entry -> entry.value().birthColumn(fieldId) != null)
                        .map(Entry::key))
                .with(content.manifest(fieldId)
                        .scan(ColumnPointer.firstKey(firstId), Long.MAX_VALUE, all -> true)
                        .map(entry -> ColumnPointer.fragmentId(entry.key())))
                .with(content.marked(fieldId, firstId, Long.MAX_VALUE, all -> true));
    }

    public void visited(Entry<Fragment> fragment) {
        rows -= fragment.key() >= firstId ? fragment.value().liveRows() : 0;
    }

    public long rows() {
        return rows;
    }
}
