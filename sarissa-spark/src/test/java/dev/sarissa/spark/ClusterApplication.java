package dev.sarissa.spark;

import dev.sarissa.spark.internal.session.Cluster;
import dev.sarissa.spark.internal.session.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** The application that {@link ClusterIT} submits. Its argument is a directory for what it has to report. */
public final class ClusterApplication {
    static final int ROWS = 4000;
    static final int FRAGMENT_ROWS = 500;
    static final int FATAL_ID = 2250;

    private ClusterApplication() {}

    public static void main(String[] args) throws Exception {
        String reports = args[0];
        SparkSession spark = SparkSession.builder().getOrCreate();
        UDF1<Long, Long> square = id -> {
            Path died = Path.of(reports, "died");
            long pid = ProcessHandle.current().pid();
            if (id == FATAL_ID && !Files.exists(died)) {
                Files.writeString(died, Long.toString(pid));
                new ProcessBuilder("sh", "-c", "kill -KILL " + pid).start().waitFor();
            }
            Files.writeString(
                    Path.of(reports, "computed"), id + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            return id * id;
        };
        spark.udf().register("square", square, DataTypes.LongType);

        spark.range(0, ROWS, 1, 2)
                .selectExpr("id", "array(FLOAT(id), 1F) AS v")
                .writeTo("lake.t")
                .tableProperty("vector_size.v", "2")
                .option("rows_per_fragment", FRAGMENT_ROWS)
                .create();
        spark.sql("CALL lake.system.backfill('t', 'y', 'square(id)', task_rows => %d)".formatted(FRAGMENT_ROWS));
        spark.sql("UPDATE lake.t SET y = -1 WHERE id = 7");
        String update = spark.sql("EXPLAIN UPDATE lake.t SET y = 0").first().getString(0);
        if (update.matches("(?s).*BatchScan[^\\]]*v#.*")) {
            throw new IllegalStateException("The extension has not loaded itself: " + update);
        }
        spark.sql("CALL lake.system.compact('t')");
        String result = spark.sql("SELECT count_if(y = id * id AND v[0] = id), min(y) FROM lake.t")
                .first()
                .mkString(",");

        Settings settings = Settings.current(Map.of());
        long reads = Cluster.map(
                        List.of(1, 2, 3, 4), task -> settings.taskSession().io().reads())
                .stream()
                .mapToLong(Long::longValue)
                .sum();
        Files.writeString(Path.of(reports, "result"), result + " with " + reads + " metadata reads");
        spark.stop();
    }
}
