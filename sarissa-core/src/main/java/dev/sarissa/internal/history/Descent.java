package dev.sarissa.internal.history;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.lineage.Kin;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where the live rows of a fragment were in an earlier version, and which of their cells were written since.
 *
 * @param written by field id. A cell that was written may have its old value all the same
 */
public record Descent(List<Kin> kin, Map<Integer, RoaringBitmap> written) implements Cargo<Descent> {
    /** The rows that the earlier version had. */
    public RoaringBitmap inherited() {
        return RoaringBitmap.or(kin.stream().map(Kin::rows).iterator());
    }

    /** The inherited rows in which a column was written. */
    public RoaringBitmap written(int fieldId) {
        return written.getOrDefault(fieldId, new RoaringBitmap());
    }

    /** The part in these rows. */
    Descent within(RoaringBitmap rows) {
        List<Kin> left = kin.stream()
                .map(some -> some.within(rows))
                .filter(some -> !some.rows().isEmpty())
                .toList();
        RoaringBitmap inherited = new Descent(left, Map.of()).inherited();
        return new Descent(left, changed(cells -> RoaringBitmap.and(cells, inherited)));
    }

    @Override
    public Descent forward(Hop hop) {
        return new Descent(
                kin.stream()
                        .flatMap(some -> Stream.ofNullable(some.forward(hop)))
                        .toList(),
                changed(hop::forward));
    }

    private Map<Integer, RoaringBitmap> changed(UnaryOperator<RoaringBitmap> change) {
        Map<Integer, RoaringBitmap> rows = new HashMap<>();
        written.forEach((fieldId, cells) -> rows.put(fieldId, change.apply(cells)));
        return rows;
    }

    /** The values that some of the rows had in the earlier version, as layers of this fragment. No two share a row. */
    List<Values> earlierValues(Content earlier, int fieldId, RoaringBitmap rows) {
        List<Values> values = new ArrayList<>();
        for (Kin some : earlier.schema().find(fieldId) == null ? List.<Kin>of() : kin) {
            RoaringBitmap open = some.placement().fileRowsOf(rows);
            List<Values> layers = open.isEmpty()
                    ? List.of()
                    : earlier.layers(fieldId, some.earlierId(), requireNonNull(earlier.fragment(some.earlierId())));
            for (int i = layers.size() - 1; i >= 0 && !open.isEmpty(); i--) {
                Values layer = layers.get(i);
                RoaringBitmap covered = earlier.storage().load(layer.rows());
                RoaringBitmap found = RoaringBitmap.and(open, covered);
                if (!found.isEmpty()) {
                    RoaringBitmap fileRows =
                            Ranks.translate(found, covered, earlier.storage().load(layer.fileRows()));
                    values.add(new Values(layer.column(), RowSet.of(fileRows), RowSet.of(some.now(found))));
                    open = RoaringBitmap.andNot(open, found);
                }
            }
        }
        return values;
    }
}
