package dev.sarissa.internal.computed;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The fragments that can hold something of interest: a few that marks name, and all from some id on. It is used once.
 * Only the next id of each source is held.
 */
public final class FragmentSearch {
    private final Content content;
    private final long firstId;
    private final PriorityQueue<Source> sources = new PriorityQueue<>(Comparator.comparingLong(Source::id));
    private long firstOfRest = Long.MAX_VALUE;

    private record Source(long id, Iterator<Long> rest) {}

    /** A search of the fragments from this id on, which so far finds none. */
    public FragmentSearch(Content content, long firstId) {
        this.content = content;
        this.firstId = firstId;
    }

    /** Adds every fragment from this id on. */
    public FragmentSearch from(long fragmentId) {
        firstOfRest = Math.min(firstOfRest, Math.max(firstId, fragmentId));
        return this;
    }

    public FragmentSearch with(RoaringBitmap fragmentIds) {
        return with(fragmentIds.stream().mapToObj(Integer::toUnsignedLong));
    }

    /** The ids must not descend. */
    FragmentSearch with(Stream<Long> fragmentIds) {
        advance(fragmentIds.filter(id -> id >= firstId).iterator());
        return this;
    }

    /** Takes back {@link #from}, for a caller that can count those fragments. It returns the id that it had. */
    public long leaveOutRest() {
        long first = Math.min(firstOfRest, Fragment.MAX_ID);
        firstOfRest = Long.MAX_VALUE;
        return first;
    }

    /** Adds the fragments in which a backfill may have cells of a column to compute, or in which some have failed too. */
    public FragmentSearch withWork(ColumnCells column, boolean orFailures) {
        return withMarks(column, totals -> totals.files() > 0 || (orFailures && totals.rows() > 0));
    }

    /** Adds the fragments in which a column may have a cell that is not fresh, whether it waits or not. */
    FragmentSearch withAnyMarks(ColumnCells column) {
        return withMarks(column, totals -> true);
    }

    /** Adds the fragments in which these columns, or any that they read, may keep a cell waiting. */
    public FragmentSearch withBlocking(List<Integer> fieldIds) {
        new ColumnGraph(content)
                .upstreamFirst(fieldIds)
                .forEach(column -> withWork(new ColumnCells(content, column.id(), column.definition()), true));
        return this;
    }

    FragmentSearch withFailures(int fieldId) {
        advance(content.marked(fieldId, firstId, Long.MAX_VALUE, totals -> totals.rows() > 0)
                .iterator());
        return this;
    }

    private FragmentSearch withMarks(ColumnCells column, Predicate<Totals> wanted) {
        long settledBelow = column.settledBelow();
        if (firstId < settledBelow) {
            advance(content.marked(column.fieldId(), firstId, settledBelow, wanted)
                    .iterator());
        }
        return from(settledBelow);
    }

    private void advance(Iterator<Long> ids) {
        if (ids.hasNext()) {
            sources.add(new Source(ids.next(), ids));
        }
    }

    /** The fragments that the table has, by ascending id. */
    public Stream<Entry<Fragment>> fragments() {
        Iterator<Entry<Fragment>> rest = firstOfRest == Long.MAX_VALUE
                ? Collections.emptyIterator()
                : content.fragmentsFrom(firstOfRest).iterator();
        return Pull.stream(() -> {
            while (!sources.isEmpty() && sources.element().id() < firstOfRest) {
                long id = sources.element().id();
                while (!sources.isEmpty() && sources.element().id() == id) {
                    advance(sources.remove().rest());
                }
                Fragment fragment = content.fragment(id);
                if (fragment != null) {
                    return new Entry<>(id, fragment);
                }
            }
            return rest.hasNext() ? rest.next() : null;
        });
    }
}
