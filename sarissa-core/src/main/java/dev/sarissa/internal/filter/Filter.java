package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.spi.FilterProvider;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * A predicate that is bound to a table's columns. It is immutable and thread-safe.
 *
 * <p>Logic is three-valued. NaN equals itself and is above every other number, and -0.0 equals 0.0. Strings are ordered
 * by their UTF-8 bytes. Literals are compared exactly with integers, decimals and times.
 */
public final class Filter implements Serializable {
    private static final long serialVersionUID = 1;

    private final Expression expression;

    /** Arrow's fields are not serializable, so the columns are held as a schema. */
    private final TableSchema schema;

    private Filter(Expression expression, List<Column> columns) {
        this.expression = expression;
        schema = new TableSchema(columns);
    }

    /**
     * Reads an SQL predicate over these columns. Conditions beyond the core's grammar need a {@link FilterProvider}.
     *
     * @throws InvalidInputException pointing at the place that cannot be read, or that names an unknown column or
     *     compares unlike types
     */
    public static Filter parse(String sql, List<Column> columns) {
        Stream<Column> tests = columns.stream()
                .filter(Column::isComputed)
                .flatMap(column -> Arrays.stream(StateTest.values()).map(test -> test.on(column)));
        return of(
                Parser.parse(sql, columns),
                Stream.concat(columns.stream(), tests).toList());
    }

    /** Whether an integer column has one of these values. Unlike a predicate's text, they can be of any number. */
    public static Filter anyOf(Column column, long[] values) {
        List<Literal> literals = Arrays.stream(values)
                .<Literal>mapToObj(value -> new Literal.Numeric(BigDecimal.valueOf(value), false))
                .toList();
        return of(Expressions.in(Reference.to(column, List.of()), literals), List.of(column));
    }

    public static Filter isNull(Column column) {
        return of(Expressions.isNull(Reference.to(column, List.of())), List.of(column));
    }

    /** Binds an expression over some of these columns. */
    static Filter of(Expression expression, List<Column> columns) {
        Map<Integer, Column> byId = new HashMap<>();
        columns.forEach(column -> byId.put(column.id(), column));
        Set<Integer> ids = new LinkedHashSet<>();
        expression.collectFieldIds(ids);
        if (!byId.keySet().containsAll(ids)) {
            throw new IllegalArgumentException("The expression reads fields " + ids + ", not all among " + columns);
        }
        return new Filter(expression, ids.stream().map(byId::get).toList());
    }

    public Filter and(Filter other) {
        List<Column> both = new ArrayList<>(columns());
        both.addAll(other.columns());
        return of(Expressions.and(List.of(expression, other.expression)), both);
    }

    /** The distinct columns that it reads. */
    public List<Column> columns() {
        return schema.columns();
    }

    /** The rows for which it is TRUE, given a vector for each of {@link #columns}. */
    public RoaringBitmap matches(List<FieldVector> vectors, int rows) {
        if (rows == 0) {
            return new RoaringBitmap();
        }
        FilterBatch batch = new FilterBatch(columns(), vectors, rows);
        BitSet selected = new BitSet(rows);
        selected.set(0, rows);
        expression.keep(true, batch, selected);
        return selected.cardinality() == rows
                ? RoaringBitmap.bitmapOfRange(0, rows)
                : BitSetUtil.bitmapOf(selected.toLongArray());
    }

    /** What statistics can check of it. */
    public PruningRule pruningRule() {
        return expression.pruningRule(true);
    }
}
