package dev.sarissa.spark.internal.read;

import dev.sarissa.Scan;
import dev.sarissa.SplitPlan;
import dev.sarissa.spark.internal.session.Cluster;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The most that a split may hold.
 *
 * @param bytes 0 to follow {@code spark.sql.files.maxPartitionBytes} and the size of the cluster
 */
public record SplitLimits(long bytes, long rows) {
    public static final SplitLimits DEFAULT = new SplitLimits(0, Long.MAX_VALUE);

    public SplitPlan plan(Scan scan) {
        return bytes > 0
                ? scan.splits(bytes, rows, 0)
                : scan.splits(SQLConf.get().filesMaxPartitionBytes(), rows, Cluster.parallelism());
    }
}
