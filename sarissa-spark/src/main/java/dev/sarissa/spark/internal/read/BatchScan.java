package dev.sarissa.spark.internal.read;

import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.scan.TableScan;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A scan of one version, with all that Spark has pushed into it. Its splits are planned once. */
public final class BatchScan implements SupportsReportStatistics, Batch {
    private final Source source;
    private final TableScan scan;
    private final Projection projection;
    private final SplitPlan.Limits limits;

    /** Spark's own form of the filter, which unlike its text tells any two filters apart. */
    private final List<?> predicates;

    private @Nullable SplitPlan plan;

    BatchScan(Source source, TableScan scan, Projection projection, SplitPlan.Limits limits, List<?> predicates) {
        this.source = source;
        this.scan = scan.select(projection.stored());
        this.projection = projection;
        this.limits = limits;
        this.predicates = predicates;
    }

    public Source source() {
        return source;
    }

    /** The table's own columns that it returns or filters on. */
    public List<String> columnsRead() {
        return scan.columns().stream()
                .filter(column -> column.id() > Column.ROW_ID.id())
                .map(Column::name)
                .toList();
    }

    @Override
    public StructType readSchema() {
        return projection.schema();
    }

    @Override
    public String description() {
        return "version " + source.snapshot().version()
                + (scan.filter() == null ? "" : " where " + scan.predicate())
                + (scan.maxRows() == Long.MAX_VALUE ? "" : " limit " + scan.maxRows());
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.SUPPORTED;
    }

    private synchronized SplitPlan plan() {
        if (plan == null) {
            plan = SplitPlan.of(scan, limits);
        }
        return plan;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        return plan().splits().toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new SplitReaders(source.settings(), plan().shared(), projection);
    }

    /** Spark guesses that a string or an array is short, which could have it broadcast gigabytes of them. */
    @Override
    public Statistics estimateStatistics() {
        long rows = Math.min(plan().rows(), scan.maxRows());
        boolean fixedWidth = Stream.of(readSchema().fields()).allMatch(field -> UnsafeRow.isMutable(field.dataType()));
        double stored = fixedWidth ? 0 : (double) plan().bytes() / Math.max(1, plan().rows());
        return new Estimate(
                OptionalLong.of((long)
                        (rows * Math.max(stored, Long.BYTES + readSchema().defaultSize()))),
                OptionalLong.of(rows));
    }

    private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchScan that
                && source.isSame(that.source)
                && projection.equals(that.projection)
                && predicates.equals(that.predicates)
                && limits.equals(that.limits)
                && scan.maxRows() == that.scan.maxRows();
    }

    @Override
    public int hashCode() {
        return Objects.hash(source.id(), projection);
    }
}
