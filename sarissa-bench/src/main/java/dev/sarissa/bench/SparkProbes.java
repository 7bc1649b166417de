package dev.sarissa.bench;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.IoStats;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.spark.SarissaCatalog;
import dev.sarissa.spark.internal.session.Cluster;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.work.WorkerPool;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** The measurements that need Spark. {@link SparkJvm} starts them. */
final class SparkProbes {
    private static final int WARM_UPS = 3;
    private static final int SAMPLES = 7;

    private final SparkSession spark = SparkSession.builder()
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "WARN")
            .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
            .config("spark.sql.catalog.lake", SarissaCatalog.class.getName())
            .getOrCreate();
    private final String location;
    private final String table;
    private final int size;

    private SparkProbes(String location, int size) {
        this.location = location;
        this.size = size;
        table = "lake.`" + location + "`";
    }

    /** The arguments are the probe, a location, a size, and the file for the figures. */
    public static void main(String[] args) throws IOException {
        Thread watcher = new Thread(SparkProbes::endWithParent);
        watcher.setDaemon(true);
        watcher.start();
        SparkProbes probes = new SparkProbes(args[1], Integer.parseInt(args[2]));
        List<? extends Number> figures = switch (args[0]) {
            case "tasks" -> probes.tasks();
            case "plan" -> probes.plan();
            case "compaction" -> probes.compaction();
            case "scan" -> probes.scan();
            default -> throw new IllegalArgumentException(args[0]);
        };
        Files.write(Path.of(args[3]), figures.stream().map(Number::toString).toList());
        probes.spark.stop();
    }

    private static void endWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static Settings settings() {
        return Settings.current(Map.of());
    }

    /** Each task has rows and writes one fragment. The edits make no bitmap so large that a task would fetch it. */
    private List<Long> tasks() {
        List<Long> figures = new ArrayList<>();
        spark.sql("CREATE TABLE %s (id BIGINT, x BIGINT)".formatted(table));
        Table opened = settings().driverSession().open(location);
        for (int tasks : List.of(1, 7, 64)) {
            long before = opened.latest().fragmentCount();
            spark.range(size)
                    .selectExpr("id", "id AS x")
                    .write()
                    .format("sarissa")
                    .option("write_tasks", tasks)
                    .mode("append")
                    .save(location);
            figures.add(opened.latest().fragmentCount() - before);
        }
        spark.sql("UPDATE %s SET x = -1 WHERE id < 10".formatted(table));
        spark.sql("CALL lake.system.backfill('%s', 'y', 'x + 1')".formatted(location));
        spark.sql("CALL lake.system.compact('%s')".formatted(location));
        Check.equal("Rows", spark.table(table).where("y = x + 1").count(), 3L * size);
        IoStats io = settings().taskSession().io();
        Check.that(io.writes() > 0, "The tasks used another session");
        figures.add(io.reads() + io.lists());
        return figures;
    }

    /** The driver is warm from earlier plans, and each plan has a new session, whose cache is empty. */
    private List<Double> plan() {
        Stopwatch all = new Stopwatch();
        Stopwatch point = new Stopwatch();
        Random random = new Random(1);
        int splits = 0;
        for (int run = 0; run < 4; run++) {
            spark.conf().set(Settings.PREFIX + "run", "all " + run);
            splits = (run == 0 ? new Stopwatch() : all).time(() -> splits("true"));
            for (int i = 0; i < 5; i++) {
                spark.conf().set(Settings.PREFIX + "run", run + " " + i);
                long id = random.nextLong((long) size * Synthetic.ROWS);
                int few = (run == 0 ? new Stopwatch() : point).time(() -> splits("id = " + id));
                Check.that(
                        few > 0 && few <= Runtime.getRuntime().availableProcessors(),
                        "One fragment made " + few + " splits");
            }
        }
        return List.of(all.median(), point.median(), (double) splits);
    }

    private int splits(String predicate) {
        Dataset<Row> rows = spark.read().format("sarissa").load(location).where(predicate);
        return ((BatchScanExec)
                        rows.queryExecution().sparkPlan().collectLeaves().head())
                .inputPartitions()
                .size();
    }

    /** Every fragment loses a row first, so that each row map has a set of deleted rows for each of its sources. */
    private List<Double> compaction() {
        Settings settings = settings();
        String path = location;
        Table opened = settings.driverSession().open(path);
        opened.delete(opened.latest()
                .scan()
                .atAddresses(LongStream.range(0, size)
                        .map(id -> Fragment.address(id, 1))
                        .toArray()));
        long rows = opened.latest().rowCount();
        Stopwatch clock = new Stopwatch();
        WorkerPool synthetic = new WorkerPool() {
            @Override
            public int parallelism() {
                return Cluster.parallelism();
            }

            @Override
            public List<Result> execute(List<Task> tasks) {
                return syntheticResults(settings, path, tasks);
            }
        };
        CompactionReport summary =
                clock.time(() -> opened.compaction(CompactionOptions.defaults()).run(synthetic));
        Check.equal("Fragments removed", summary.fragmentsRemoved(), size);
        Check.equal("Rows", opened.latest().rowCount(), rows);
        return List.of(clock.total());
    }

    private static List<WorkerPool.Result> syntheticResults(
            Settings settings, String path, List<WorkerPool.Task> tasks) {
        return Cluster.map(
                tasks, task -> Synthetic.result(settings.taskSession().open(path), (Compaction.Task) task));
    }

    /** Both formats are written with their defaults, and are queried in turn from a warm page cache. */
    private List<Double> scan() {
        Dataset<Row> rows = spark.range(size)
                .selectExpr(
                        "id",
                        "pmod(hash(id), 100) AS bucket",
                        "pmod(xxhash64(id), 100000) / 4D AS amount",
                        "concat('city-', pmod(hash(id, 1), 200)) AS city");
        rows.write().format("sarissa").save(location + "/sarissa");
        rows.write().parquet(location + "/parquet");
        spark.read().format("sarissa").load(location + "/sarissa").createOrReplaceTempView("sarissa");
        spark.read().parquet(location + "/parquet").createOrReplaceTempView("parquet");
        List<Double> seconds = new ArrayList<>();
        for (String query : List.of(
                "SELECT sum(id), sum(bucket), sum(amount) FROM ?",
                "SELECT city, count(*), sum(amount) FROM ? GROUP BY city",
                "SELECT city, count(*), sum(amount) FROM ? WHERE bucket = 7 GROUP BY city")) {
            Stopwatch sarissa = new Stopwatch();
            Stopwatch parquet = new Stopwatch();
            for (int run = -WARM_UPS; run < SAMPLES; run++) {
                Set<Row> ours = answer(run < 0 ? new Stopwatch() : sarissa, query.replace("?", "sarissa"));
                Set<Row> theirs = answer(run < 0 ? new Stopwatch() : parquet, query.replace("?", "parquet"));
                Check.that(ours.equals(theirs), "The answers to '" + query + "' differ");
            }
            seconds.addAll(List.of(sarissa.median(), parquet.median()));
        }
        return seconds;
    }

    private Set<Row> answer(Stopwatch clock, String query) {
        return Set.copyOf(clock.time(() -> spark.sql(query).collectAsList()));
    }
}
