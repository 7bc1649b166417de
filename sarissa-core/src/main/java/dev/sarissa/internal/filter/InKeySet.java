package dev.sarissa.internal.filter;

import dev.sarissa.internal.object.Bounds;
import java.util.BitSet;
import java.util.Set;
import java.util.function.IntFunction;

/** Whether a string, a binary or a wide decimal is in a set. */
final class InKeySet extends Expression {
    private static final long serialVersionUID = 1;

    private final Reference column;
    private final KeySet set;
    private final int decidingBytes;

    InKeySet(Reference column, KeySet set) {
        this.column = column;
        this.set = set;
        this.decidingBytes = set.decidingBytes();
    }

    @Override
    void keep(boolean truth, Cells cells, BitSet rows) {
        rows.and(cells.present(column));
        ByteKeys keys = cells.bytes(column);
        Cells.retain(rows, row -> {
            int length = keys.load(row, decidingBytes);
            return set.contains(keys.bytes(), length) == truth;
        });
    }

    @Override
    boolean mayBe(boolean truth, IntFunction<Bounds> bounds) {
        return set.mayHave(truth, column.bounds(bounds));
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        ids.add(column.fieldId());
    }
}
