package dev.sarissa.internal.filter;

import java.util.BitSet;
import java.util.Set;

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
    void keep(boolean truth, FilterBatch batch, BitSet rows) {
        rows.and(batch.present(column));
        ByteKeys keys = batch.bytes(column);
        FilterBatch.retain(rows, row -> {
            int passed = set.edgesUpToPrefix(keys.prefix(row));
            if (passed >= 0) {
                return ((passed & 1) == 1) == truth;
            }
            int length = keys.load(row, decidingBytes);
            return set.contains(keys.bytes(), length) == truth;
        });
    }

    @Override
    PruningRule pruningRule(boolean truth) {
        return new ColumnProbe(column, bounds -> set.mayHave(truth, bounds), truth ? set.hashes() : null);
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        ids.add(column.fieldId());
    }
}
