package dev.sarissa.internal.filter;

import dev.sarissa.internal.storage.object.Bounds;
import java.util.BitSet;

/** {@code IS NULL}, which is never NULL itself. */
record IsNull(Reference column) implements Expression.OnColumn {
    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        if (truth) {
            rows.andNot(batch.present(column));
        } else {
            rows.and(batch.present(column));
        }
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        return truth ? new ColumnProbe(column, Bounds::mayHaveNull) : ColumnProbe.notNull(column);
    }
}
