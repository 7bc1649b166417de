package dev.sarissa.internal.filter;

import dev.sarissa.internal.storage.object.Bounds;
import java.util.BitSet;
import java.util.Set;

/** {@code IS NULL}, which is never NULL itself. */
final class IsNull extends Expression {
    private static final long serialVersionUID = 1;

    private final Reference column;

    IsNull(Reference column) {
        this.column = column;
    }

    @Override
    void keep(boolean truth, FilterBatch batch, BitSet rows) {
        if (truth) {
            rows.andNot(batch.present(column));
        } else {
            rows.and(batch.present(column));
        }
    }

    @Override
    PruningRule pruningRule(boolean truth) {
        return truth ? new ColumnProbe(column, Bounds::mayHaveNull) : ColumnProbe.notNull(column);
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        ids.add(column.fieldId());
    }
}
