package dev.sarissa.internal.filter;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;

/** Compares two columns of one family: exactly, unless one is a float, to whose width the other is then rounded. */
record ColumnComparison(Reference left, Comparison comparison, Reference right) implements Expression {
    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        rows.and(batch.present(left));
        rows.and(batch.present(right));
        IntUnaryOperator order = order(batch);
        FilterBatch.retain(rows, row -> comparison.holds(order.applyAsInt(row)) == truth);
    }

    /** For each row, a number whose sign is that of left minus right. */
    private IntUnaryOperator order(FilterBatch batch) {
        ValueType a = left.type();
        ValueType b = right.type();
        if (a.isFloat() || b.isFloat()) {
            boolean narrow = a.layout() != ValueType.Layout.DOUBLE && b.layout() != ValueType.Layout.DOUBLE;
            IntToDoubleFunction x = floats(batch, left, narrow);
            IntToDoubleFunction y = floats(batch, right, narrow);
            return row -> Long.compare(LongKeys.of(x.applyAsDouble(row)), LongKeys.of(y.applyAsDouble(row)));
        }
        boolean sameKeys = a.layout() == b.layout() && a.unit().compareTo(b.unit()) == 0;
        if (sameKeys && !a.hasLongKeys()) {
            ByteKeys x = batch.bytes(left);
            ByteKeys y = batch.bytes(right);
            return row -> {
                int xLength = x.load(row, Integer.MAX_VALUE);
                int yLength = y.load(row, Integer.MAX_VALUE);
                return Arrays.compareUnsigned(x.bytes(), 0, xLength, y.bytes(), 0, yLength);
            };
        }
        BigDecimal finer = a.unit().min(b.unit());
        BigDecimal ratio = a.unit().max(b.unit()).divide(finer);
        boolean signed = a.layout() == ValueType.Layout.SIGNED && b.layout() == ValueType.Layout.SIGNED;
        if (sameKeys || (signed && ratio.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0)) {
            long[] x = batch.longs(left);
            long[] y = batch.longs(right);
            long xFactor = a.unit().divide(finer).longValueExact();
            long yFactor = b.unit().divide(finer).longValueExact();
            return row -> compareProducts(x[row], xFactor, y[row], yFactor);
        }
        IntFunction<BigDecimal> x = batch.decimals(left);
        IntFunction<BigDecimal> y = batch.decimals(right);
        return row -> x.apply(row).compareTo(y.apply(row));
    }

    private static int compareProducts(long x, long xFactor, long y, long yFactor) {
        int high = Long.compare(Math.multiplyHigh(x, xFactor), Math.multiplyHigh(y, yFactor));
        return high != 0 ? high : Long.compareUnsigned(x * xFactor, y * yFactor);
    }

    private static IntToDoubleFunction floats(FilterBatch batch, Reference column, boolean narrow) {
        ValueType type = column.type();
        if (type.isFloat()) {
            long[] keys = batch.longs(column);
            return row -> LongKeys.toDouble(keys[row]);
        }
        if (type.layout() == ValueType.Layout.SIGNED && type.unit().compareTo(BigDecimal.ONE) == 0) {
            long[] keys = batch.longs(column);
            return narrow ? row -> (float) keys[row] : row -> (double) keys[row];
        }
        IntFunction<BigDecimal> values = batch.decimals(column);
        return row -> Literals.round(values.apply(row), narrow);
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        return new PruningRule.Group(true, List.of(ColumnProbe.notNull(left), ColumnProbe.notNull(right)));
    }

    @Override
    public void collectFieldIds(Set<Integer> ids) {
        ids.add(left.fieldId());
        ids.add(right.fieldId());
    }
}
