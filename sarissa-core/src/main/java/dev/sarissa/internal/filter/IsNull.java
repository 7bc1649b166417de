package dev.sarissa.internal.filter;

import dev.sarissa.internal.object.Bounds;
import java.util.BitSet;
import java.util.Set;
import java.util.function.IntFunction;

/** {@code IS NULL}, which is never NULL itself. */
final class IsNull extends Expression {
    private static final long serialVersionUID = 1;

    private final Reference column;

    IsNull(Reference column) {
        this.column = column;
    }

    @Override
    void keep(boolean truth, Cells cells, BitSet rows) {
        if (truth) {
            rows.andNot(cells.present(column));
        } else {
            rows.and(cells.present(column));
        }
    }

    @Override
    boolean mayBe(boolean truth, IntFunction<Bounds> bounds) {
        Bounds known = column.bounds(bounds);
        return truth ? known.mayHaveNull() : known.mayHaveValue() || known.mayHaveNan();
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        ids.add(column.fieldId());
    }
}
