package dev.sarissa.internal.write;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.RewriteMap;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** Rows of a fragment, and the rows of a file that hold their values: the k-th of one goes with the k-th of the other. */
public record Placement(long fragmentId, RoaringBitmap rows, RoaringBitmap fileRows) {
    public boolean isEmpty() {
        return rows.isEmpty();
    }

    /** The part that lies in these rows of the fragment. */
    public Placement within(RoaringBitmap fragmentRows) {
        if (fragmentRows.contains(rows)) {
            return this;
        }
        return new Placement(fragmentId, RoaringBitmap.and(rows, fragmentRows), fileRowsOf(fragmentRows));
    }

    public Placement without(RoaringBitmap fragmentRows) {
        return RoaringBitmap.intersects(rows, fragmentRows) ? within(RoaringBitmap.andNot(rows, fragmentRows)) : this;
    }

    public RoaringBitmap fileRowsOf(RoaringBitmap fragmentRows) {
        return Ranks.translate(fragmentRows, rows, fileRows);
    }

    public RoaringBitmap rowsOf(RoaringBitmap someFileRows) {
        return Ranks.translate(someFileRows, fileRows, rows);
    }

    /** The same values in the fragments that replaced this one. Only bitmaps change: no data is read. */
    public List<Placement> forward(RewriteMap map, long firstOutputId, RowSets rowSets) {
        return map.forward(fragmentId, rows, rowSets).stream()
                .map(move ->
                        new Placement(firstOutputId + move.output(), move.outputRows(), fileRowsOf(move.sourceRows())))
                .toList();
    }

    /**
     * Where the rows are in {@code content}, across any chain of compactions, less those that have been deleted. The
     * fragment must be from the same epoch, and from a version that is retained.
     *
     * @param atEachHop sees the rows in every fragment that they pass through, the last included
     */
    public List<Placement> follow(Content content, Consumer<Placement> atEachHop) {
        TableStorage storage = content.storage();
        List<Placement> arrived = new ArrayList<>(1);
        for (Deque<Placement> moving = new ArrayDeque<>(List.of(this)); !moving.isEmpty(); ) {
            Placement hop = moving.remove();
            Fragment fragment = content.fragment(hop.fragmentId);
            if (fragment == null) {
                Rewrite rewrite = content.successor(hop.fragmentId);
                if (rewrite == null) {
                    throw new CorruptTableException(
                            "Fragment %d is gone and has no forwarding entry. Run verify.".formatted(hop.fragmentId));
                }
                atEachHop.accept(hop);
                moving.addAll(hop.forward(storage.rewriteMap(rewrite), rewrite.firstOutputId(), storage));
            } else {
                Placement live = hop.without(storage.load(fragment.deleted()));
                if (!live.isEmpty()) {
                    atEachHop.accept(live);
                    arrived.add(live);
                }
            }
        }
        return arrived;
    }

    public Values toValues(FileColumn column, Function<RoaringBitmap, RowSet> store) {
        RowSet stored = store.apply(rows);
        return new Values(column, rows.equals(fileRows) ? stored : store.apply(fileRows), stored);
    }
}
