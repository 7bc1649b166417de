package dev.sarissa.spark.internal.backfill;

import dev.sarissa.spark.internal.read.BatchScan;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import scala.jdk.javaapi.CollectionConverters;

/** What a query's plan tells of the rows that it reads. */
final class Plans {
    private Plans() {}

    /** The scans of a table from which the query's rows come, subqueries aside. */
    static List<BatchScan> scansOf(String tableId, QueryExecution query) {
        return CollectionConverters.asJava(query.optimizedPlan().collectLeaves()).stream()
                .flatMap(leaf -> leaf instanceof DataSourceV2ScanRelation relation
                                && relation.scan() instanceof BatchScan scan
                                && scan.source().table().id().equals(tableId)
                        ? Stream.of(scan)
                        : Stream.empty())
                .toList();
    }

    /** Whether each task gets its rows in the order of a scan of the table, so that it can stage them as they come. */
    static boolean keepsScanOrder(String tableId, SparkPlan plan) {
        if (plan instanceof AdaptiveSparkPlanExec adaptive) {
            return keepsScanOrder(tableId, adaptive.initialPlan());
        } else if (plan instanceof BatchScanExec leaf) {
            return leaf.scan() instanceof BatchScan scan
                    && scan.source().table().id().equals(tableId);
        }
        List<SparkPlan> streamed = CollectionConverters.asJava(plan.children()).stream()
                .filter(child -> !(child instanceof BroadcastExchangeLike))
                .toList();
        return !(plan instanceof ShuffleExchangeLike || plan instanceof SortExec)
                && !plan.nodeName().contains("Aggregate")
                // The inputs of a union have tasks of their own, so no task would see an address that two of them have.
                && streamed.size() == 1
                && keepsScanOrder(tableId, streamed.get(0));
    }
}
