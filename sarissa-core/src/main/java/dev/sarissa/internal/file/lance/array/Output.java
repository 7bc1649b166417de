package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import java.util.BitSet;
import java.util.List;

/** A leaf's values so far, and which of them are null. A depth counts the fixed-size lists around a slot. */
record Output(ValueSink values, BitSet nulls) {
    /** Marks the next slots as null where their bits, from the {@code first} on, are 0. */
    void markNulls(int depth, Slice validity, int first, long count) {
        if (depth > 0) {
            values.markNullItems(depth - 1, validity, first, count);
        } else {
            validity.markZeros(first, count, nulls, values.count());
        }
    }

    void putNulls(int depth, long count) {
        if (depth > 0) {
            values.markNullItems(depth - 1, null, 0, count);
        } else {
            nulls.set((int) values.count(), (int) (values.count() + count));
        }
        long scalars = count;
        List<Integer> sizes = values.shape().sizes();
        for (int inner = depth; inner < sizes.size(); inner++) {
            scalars *= sizes.get(inner);
        }
        values.putBlanks(scalars);
    }

    /** Ends a value whose size varies, at some offset of the data. */
    void endValue(long offset, boolean isNull) {
        if (isNull) {
            nulls.set((int) values.count());
        }
        values.endValueAt(offset);
    }
}
