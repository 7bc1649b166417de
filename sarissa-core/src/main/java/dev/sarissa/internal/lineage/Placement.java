package dev.sarissa.internal.lineage;

import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.SharedRows;
import dev.sarissa.internal.metadata.model.Values;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rows of a fragment, and the rows of a file that hold their values: the k-th of one goes with the k-th of the other.
 * The file never changes, so {@code fileRows} also names a row for as long as it travels.
 */
public record Placement(long fragmentId, RoaringBitmap rows, RoaringBitmap fileRows) implements Cargo<Placement> {
    /** Rows whose values lie side by side in their file. */
    public static Placement of(long fragmentId, RoaringBitmap rows, int firstFileRow) {
        boolean inPlace = !rows.isEmpty() && rows.first() == firstFileRow && Ranks.isRange(rows);
        return new Placement(
                fragmentId,
                rows,
                inPlace ? rows : RoaringBitmap.bitmapOfRange(firstFileRow, firstFileRow + rows.getLongCardinality()));
    }

    /** The rows of a patch. A trace has no file, so its rows stand for themselves. */
    public static Placement of(long fragmentId, Patch patch, RowSets rowSets) {
        Values values = patch.values();
        RoaringBitmap rows = rowSets.load(patch.rows());
        return new Placement(fragmentId, rows, values == null ? rows : rowSets.load(values.fileRows()));
    }

    public boolean isEmpty() {
        return rows.isEmpty();
    }

    /** The part that lies in these rows of the fragment. */
    public Placement within(RoaringBitmap fragmentRows) {
        RoaringBitmap kept = SharedRows.within(rows, fragmentRows);
        return kept.getCardinality() == rows.getCardinality()
                ? this
                : new Placement(fragmentId, kept, fileRowsOf(kept));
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

    /** The same values in a fragment that replaced this one. Only bitmaps change: no data is read. */
    @Override
    public @Nullable Placement forward(Hop hop) {
        Placement moving = within(hop.sourceRows());
        return moving.isEmpty() ? null : new Placement(hop.outputId(), hop.forward(moving.rows), moving.fileRows);
    }

    public Values toValues(FileColumn column, Function<RoaringBitmap, RowSet> store) {
        RowSet stored = store.apply(rows);
        return new Values(column, rows.equals(fileRows) ? stored : store.apply(fileRows), stored);
    }

    /** The patch that this was made {@link #of(long, Patch, RowSets) of}, on the rows that it has now. */
    public Patch toPatch(Patch original, Function<RoaringBitmap, RowSet> store) {
        Values values = original.values();
        Values moved = values == null ? null : toValues(values.column(), store);
        return original.moved(moved == null ? store.apply(rows) : moved.rows(), moved);
    }
}
