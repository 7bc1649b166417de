package dev.sarissa.spark.internal.table;

import dev.sarissa.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Reads and writes table objects, which Spark's public API reaches only by their names. */
public final class Frames {
    private Frames() {}

    /** The session behind the API, which a Spark Connect client does not have. */
    public static org.apache.spark.sql.classic.SparkSession classic(SparkSession spark) {
        if (spark instanceof org.apache.spark.sql.classic.SparkSession classic) {
            return classic;
        }
        throw new InvalidInputException("This call needs the driver's own session. Use the procedure of its name.");
    }

    public static Dataset<Row> read(SparkSession spark, SupportsRead table, Map<String, String> options) {
        return org.apache.spark.sql.classic.Dataset.ofRows(classic(spark), relation(table, options));
    }

    public static void append(Dataset<Row> rows, SupportsWrite table, Map<String, String> options) {
        LogicalPlan write = AppendData.byPosition(
                relation(table, Map.of()),
                rows.queryExecution().analyzed(),
                scala.collection.immutable.Map.from(CollectionConverters.asScala(options)));
        run(rows.sparkSession(), write);
    }

    public static void run(SparkSession spark, LogicalPlan command) {
        org.apache.spark.sql.classic.Dataset.ofRows(classic(spark), command);
    }

    /** Has Spark read a table again if it has cached it, which it does by itself only after its own writes. */
    public static void recache(SparkSession spark, String catalog, List<String> table) {
        List<String> name = Stream.concat(Stream.of(catalog), table.stream()).toList();
        org.apache.spark.sql.classic.SparkSession session = classic(spark);
        session.sharedState()
                .cacheManager()
                .recacheTableOrView(session, CollectionConverters.asScala(name).toSeq(), false);
    }

    private static DataSourceV2Relation relation(
            org.apache.spark.sql.connector.catalog.Table table, Map<String, String> options) {
        return DataSourceV2Relation.create(
                table, Option.empty(), Option.empty(), new CaseInsensitiveStringMap(options), Option.empty());
    }
}
