package dev.sarissa.internal.filter;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Whether a value that has a {@linkplain LongKeys 64-bit key} is in a set, given by edges as a {@link KeySet} is. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record InLongSet(Reference column, long[] edges, KeySet sortKeys) implements Expression.OnColumn {
    /** The edges must be strictly ascending. */
    static InLongSet of(Reference column, long[] edges) {
        ValueType type = column.type();
        List<byte[]> sortKeys = Arrays.stream(edges)
                .filter(edge -> !type.isFloat() || edge != LongKeys.NAN)
                .mapToObj(edge -> LongKeys.sortKey(type, edge))
                .toList();
        return new InLongSet(column, edges, new KeySet(sortKeys));
    }

    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        rows.and(batch.present(column));
        if (rows.isEmpty()) {
            return;
        }
        if (edges.length == 0 || edges.length > 2) {
            long[] keys = batch.longs(column);
            FilterBatch.retain(rows, row -> contains(keys[row]) == truth);
            return;
        }
        BitSet members = batch.between(column, edges[0], edges.length == 2 ? edges[1] - 1 : Long.MAX_VALUE);
        if (truth) {
            rows.and(members);
        } else {
            rows.andNot(members);
        }
    }

    private boolean contains(long key) {
        int found = Arrays.binarySearch(edges, key);
        int edgesUpToKey = found >= 0 ? found + 1 : -found - 1;
        return (edgesUpToKey & 1) == 1;
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        boolean nanPasses = column.type().isFloat() && contains(LongKeys.NAN) == truth;
        return new ColumnProbe(
                column,
                bounds -> sortKeys.mayHave(truth, bounds) || (nanPasses && bounds.mayHaveNan()),
                truth ? hashes() : null);
    }

    /** The hashes of the members, if they are few. */
    private long @Nullable [] hashes() {
        long highest = column.type().isFloat() ? LongKeys.NAN : Long.MAX_VALUE;
        LongStream.Builder hashes = LongStream.builder();
        long room = ColumnProbe.HASHES_MAX;
        for (int i = 0; i < edges.length; i += 2) {
            long further = (i + 1 < edges.length ? edges[i + 1] - 1 : highest) - edges[i];
            if (Long.compareUnsigned(further, room) >= 0) {
                return null;
            }
            room -= further + 1;
            for (long step = 0; step <= further; step++) {
                hashes.add(XxHash64.of(edges[i] + step));
            }
        }
        return hashes.build().toArray();
    }
}
