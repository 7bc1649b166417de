package dev.sarissa.spark.internal.read;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Takes the columns, filters, limit and counts that Spark offers to a scan. */
public final class Pushdown
        implements SupportsPushDownRequiredColumns,
                SupportsPushDownV2Filters,
                SupportsPushDownLimit,
                SupportsPushDownAggregates {
    private final Source source;
    private final SplitLimits limits;
    private final Consumer<BatchScan> listener;
    private final Predicates translator;
    private final List<Predicate> pushed = new ArrayList<>();
    private StructType schema;
    private long limit = Long.MAX_VALUE;
    private int counts;

    /** The listener is given the scan when it is built. */
    public Pushdown(Source source, SplitLimits limits, Consumer<BatchScan> listener) {
        this.source = source;
        this.limits = limits;
        this.listener = listener;
        translator = new Predicates(source);
        schema = source.schema();
    }

    /** Columns are read whole, so each gets back the nested fields that Spark has pruned. */
    @Override
    public void pruneColumns(StructType required) {
        schema = new StructType(Stream.of(required.fields())
                .map(field -> new StructField(field.name(), wholeType(field), field.nullable(), field.metadata()))
                .toArray(StructField[]::new));
    }

    private DataType wholeType(StructField field) {
        if (source.schema().getFieldIndex(field.name()).isDefined()) {
            return source.schema().apply(field.name()).dataType();
        }
        return field.name().equals(source.originalColumn()) ? source.schema() : field.dataType();
    }

    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
        List<Predicate> left = new ArrayList<>();
        for (Predicate predicate : predicates) {
            (translator.canTranslate(predicate) ? pushed : left).add(predicate);
        }
        return left.toArray(Predicate[]::new);
    }

    @Override
    public Predicate[] pushedPredicates() {
        return pushed.toArray(Predicate[]::new);
    }

    /** Each split stops at the limit, and Spark applies it once more to them all. */
    @Override
    public boolean pushLimit(int rows) {
        limit = rows;
        return true;
    }

    @Override
    public boolean supportCompletePushDown(Aggregation aggregation) {
        return pushed.isEmpty()
                && limit == Long.MAX_VALUE
                && aggregation.groupByExpressions().length == 0
                && Stream.of(aggregation.aggregateExpressions()).allMatch(CountStar.class::isInstance);
    }

    @Override
    public boolean pushAggregation(Aggregation aggregation) {
        counts = supportCompletePushDown(aggregation) ? aggregation.aggregateExpressions().length : 0;
        return counts > 0;
    }

    @Override
    public Scan build() {
        if (counts > 0) {
            StructField[] fields = new StructField[counts];
            Arrays.setAll(fields, i -> DataTypes.createStructField("count" + i, DataTypes.LongType, false));
            Object[] values =
                    Collections.nCopies(counts, source.snapshot().rowCount()).toArray();
            return new LocalRows(new StructType(fields), new InternalRow[] {new GenericInternalRow(values)});
        }
        BatchScan scan = new BatchScan(
                source,
                translator.apply(source.snapshot().scan(), pushed),
                limit,
                new Projection(schema, source.fragmentColumn(), source.originalColumn()),
                limits,
                List.copyOf(pushed));
        listener.accept(scan);
        return scan;
    }
}
