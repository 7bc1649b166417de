package dev.sarissa.spark.internal.read;

import dev.sarissa.Scan;
import dev.sarissa.SplitPlan;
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
    private final Scan scan;
    private final long limit;
    private final Projection projection;
    private final SplitLimits limits;

    /** Spark's own form of the filter, which unlike its text tells any two filters apart. */
    private final List<?> predicates;

    private @Nullable SplitPlan plan;

    BatchScan(Source source, Scan scan, long limit, Projection projection, SplitLimits limits, List<?> predicates) {
        this.source = source;
        this.scan = scan.select(projection.stored()).limit(limit);
        this.limit = limit;
        this.projection = projection;
        this.limits = limits;
        this.predicates = predicates;
    }

    public Source source() {
        return source;
    }

    /** The table's own columns that it returns or filters on. */
    public List<String> columnsRead() {
        return scan.columnsRead();
    }

    @Override
    public StructType readSchema() {
        return projection.schema();
    }

    @Override
    public String description() {
        return "version " + source.snapshot().version()
                + predicates.stream()
                        .map(Object::toString)
                        .reduce("(%s) AND (%s)"::formatted)
                        .map(" where "::concat)
                        .orElse("")
                + (limit == Long.MAX_VALUE ? "" : " limit " + limit);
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
            plan = limits.plan(scan);
        }
        return plan;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        return plan().splits().stream().map(Partition::new).toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        SplitPlan.Reader reader = plan().reader();
        return new SplitReaders(
                source.settings(),
                (session, partition) -> reader.read(session, ((Partition) partition).split()),
                projection);
    }

    private record Partition(SplitPlan.Split split) implements InputPartition {}

    /** Spark guesses that a string or an array is short, which could have it broadcast gigabytes of them. */
    @Override
    public Statistics estimateStatistics() {
        long rows = Math.min(plan().rows(), limit);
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
                && limit == that.limit;
    }

    @Override
    public int hashCode() {
        return Objects.hash(source.table().id(), projection);
    }
}
