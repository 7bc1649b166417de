package dev.sarissa.internal.filter;

import dev.sarissa.internal.file.SortKeys;
import dev.sarissa.internal.metadata.model.Column;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;

/**
 * Gathers the values of some columns, and makes a filter that admits at least those, for bounds and indexes to prune by. It lists
 * a column's values while they are few, and otherwise gives their range.
 */
public final class KeyFilter {
    private static final int LISTED_MAX = 1 << 16;

    /** A longer value is cut, and stands for all that start alike. */
    private static final int VALUE_BYTES_MAX = 256;

    private final List<Column> columns;
    private final List<Gathered> gathered;

    private interface Gathered {
        void add(FilterBatch batch, int rows);

        Expression toExpression();
    }

    public KeyFilter(List<Column> columns) {
        this.columns = columns;
        gathered = columns.stream()
                .map(column -> Reference.to(column, List.of()))
                .<Gathered>map(
                        column -> column.type().hasLongKeys() ? new GatheredLongs(column) : new GatheredBytes(column))
                .toList();
    }

    /** The vectors start with one for each column, and those have no nulls. */
    public void add(List<FieldVector> vectors, int rows) {
        FilterBatch batch = new FilterBatch(columns, vectors, rows);
        gathered.forEach(values -> values.add(batch, rows));
    }

    public Filter toFilter() {
        return Filter.of(
                Expressions.and(gathered.stream().map(Gathered::toExpression).toList()), columns);
    }

    private static final class GatheredLongs implements Gathered {
        private final Reference column;
        private final LongStream.Builder listed = LongStream.builder();
        private final LongSummaryStatistics range = new LongSummaryStatistics();

        GatheredLongs(Reference column) {
            this.column = column;
        }

        @Override
        public void add(FilterBatch batch, int rows) {
            for (long value : batch.longs(column)) {
                if (range.getCount() < LISTED_MAX) {
                    listed.add(value);
                }
                range.accept(value);
            }
        }

        @Override
        public Expression toExpression() {
            BigInteger shift =
                    BigInteger.valueOf(column.type().layout() == ValueType.Layout.UNSIGNED_64 ? Long.MIN_VALUE : 0);
            BiFunction<Long, Long, Stream<BigInteger>> between = (first, last) -> Stream.of(
                            BigInteger.valueOf(first), BigInteger.valueOf(last).add(BigInteger.ONE))
                    .map(edge -> edge.subtract(shift));
            Stream<BigInteger> places = range.getCount() > LISTED_MAX
                    ? between.apply(range.getMin(), range.getMax())
                    : listed.build().sorted().distinct().boxed().flatMap(value -> between.apply(value, value));
            return InLongSet.of(column, LongKeys.edges(column.type(), places.toList()));
        }
    }

    private static final class GatheredBytes implements Gathered {
        private final Reference column;
        private final NavigableSet<byte[]> values = new TreeSet<>(Arrays::compareUnsigned);
        private boolean isRange;

        GatheredBytes(Reference column) {
            this.column = column;
        }

        @Override
        public void add(FilterBatch batch, int rows) {
            ByteKeys keys = batch.bytes(column);
            for (int row = 0; row < rows; row++) {
                int length = keys.load(row, VALUE_BYTES_MAX);
                values.add(Arrays.copyOf(keys.bytes(), length));
                if (values.size() > (isRange ? 2 : LISTED_MAX)) {
                    isRange = true;
                    values.subSet(values.first(), false, values.last(), false).clear();
                }
            }
        }

        @Override
        public Expression toExpression() {
            List<byte[]> edges = new ArrayList<>();
            for (byte[] value : values) {
                if (isRange && edges.size() == 2) {
                    edges.remove(1);
                } else {
                    edges.add(value);
                }
                byte[] end = value.length < VALUE_BYTES_MAX
                        ? KeySet.successor(value)
                        : SortKeys.afterPrefix(value, value.length);
                if (end != null) {
                    edges.add(end);
                }
            }
            return new InKeySet(column, new KeySet(edges));
        }
    }
}
