package dev.sarissa.spark.internal.read;

import dev.sarissa.Changes;
import dev.sarissa.Snapshot;
import dev.sarissa.spark.internal.session.Cluster;
import java.util.List;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/**
 * A read of changes, in which each task takes some of the touched fragments.
 *
 * @param source the later version
 * @param splitRows the rows that a task's fragments should have together
 */
public record ChangeScan(Source source, Changes changes, StructType readSchema, long splitRows) implements Scan, Batch {
    private record Partition(Changes.Part part) implements InputPartition {}

    @Override
    public String description() {
        return "changes after version %d until version %d".formatted(changes.since(), changes.until());
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.SUPPORTED;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        long fragments = Math.min(
                fragmentsPerTask(source.table().version(changes.since())), fragmentsPerTask(source.snapshot()));
        return changes.select(List.of(readSchema.fieldNames()))
                .parts((int) Math.min(Integer.MAX_VALUE, Math.max(1, fragments)))
                .map(Partition::new)
                .toArray(InputPartition[]::new);
    }

    /** Judges by the version's average fragment, and leaves every core a task if all have changed. */
    private long fragmentsPerTask(Snapshot version) {
        long fragments = version.fragmentCount();
        return fragments == 0
                ? Long.MAX_VALUE
                : Math.min(splitRows / Math.max(1, version.rowCount() / fragments), fragments / Cluster.parallelism());
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new SplitReaders(
                source.settings(),
                (session, partition) -> ((Partition) partition).part().read(session),
                new Projection(readSchema, source.fragmentColumn(), source.originalColumn()));
    }
}
