package dev.sarissa.internal.filter;

import java.util.BitSet;

/** Whether a string, a binary or a wide decimal is in a set. */
record InKeySet(Reference column, KeySet set) implements Expression.OnColumn {
    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        rows.and(batch.present(column));
        ByteKeys keys = batch.bytes(column);
        int decidingBytes = set.decidingBytes();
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
    public PruningRule pruningRule(boolean truth) {
        return new ColumnProbe(column, bounds -> set.mayHave(truth, bounds), truth ? set.hashes() : null);
    }
}
