package dev.sarissa.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.FragmentWriter;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.testing.Longs;
import dev.sarissa.work.NewTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import scala.Option;

/** One local Spark for all tests. Each test gets a namespace of its own, and fails if its tasks leak memory. */
final class SparkFixture implements BeforeEachCallback, AfterEachCallback {
    static final Path WAREHOUSE = temporaryDirectory();
    static final SparkSession SPARK = SparkSession.builder()
            .master("local[2, 2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.artifact.isolation.enabled", false)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.warehouse.dir", WAREHOUSE.resolve(".spark").toString())
            .config("spark.sql.catalog.lake", SarissaCatalog.class.getName())
            .config("spark.sql.catalog.lake.warehouse", WAREHOUSE.toString())
            .getOrCreate();
    static final Settings SETTINGS = new Settings(Map.of());

    private static final AtomicInteger NAMESPACES = new AtomicInteger();
    private static String namespace = "";

    /** A session that started without the extension, in the test's namespace. */
    static SparkSession withoutExtension() {
        scala.collection.immutable.Map<String, String> none = scala.collection.immutable.Map$.MODULE$.empty();
        SparkSession plain = new org.apache.spark.sql.classic.SparkSession(
                SPARK.sparkContext(),
                Option.apply(SPARK.sharedState()),
                Option.empty(),
                new SparkSessionExtensions(),
                none,
                none);
        plain.sql("USE lake." + namespace);
        return plain;
    }

    private static Path temporaryDirectory() {
        try {
            Path directory = Files.createTempDirectory("sarissa-spark");
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(() -> org.apache.commons.io.FileUtils.deleteQuietly(directory.toFile())));
            return directory;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        namespace = "n" + NAMESPACES.incrementAndGet();
        sql("CREATE NAMESPACE lake." + namespace);
        sql("USE lake." + namespace);
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        // A task of a failed job may still be ending.
        for (int waits = 0; waits < 200 && taskMemory() > 0; waits++) {
            Thread.sleep(25);
        }
        assertThat(taskMemory()).isZero();
    }

    private static long taskMemory() {
        return SETTINGS.taskSession().allocator().getAllocatedMemory();
    }

    /** A table's name in the catalog, as procedures take it. */
    static String name(String table) {
        return namespace + "." + table;
    }

    static String path(String table) {
        return WAREHOUSE.resolve(namespace).resolve(table).toString();
    }

    static Session session() {
        return SETTINGS.driverSession();
    }

    static Table table(String name) {
        return session().open(path(name));
    }

    /** Creates a table of {@code id} and {@code x = id * 10}, in order. */
    static Table numbers(String name, int rows, int rowsPerFragment) {
        VectorSchemaRoot batch =
                VectorSchemaRoot.create(Longs.schema("id", "x"), session().allocator());
        for (int row = 0; row < rows; row++) {
            ((BigIntVector) batch.getVector(0)).setSafe(row, row);
            ((BigIntVector) batch.getVector(1)).setSafe(row, row * 10L);
        }
        batch.setRowCount(rows);
        return create(name, batch, rowsPerFragment);
    }

    /** Closes the batch. */
    static Table create(String name, VectorSchemaRoot batch, int rowsPerFragment) {
        try (batch) {
            NewTable table = session().prepareTable(path(name), batch.getSchema(), TableOptions.defaults());
            try (FragmentWriter.Sink sink = table.writer(WriteOptions.defaults().withRowsPerFragment(rowsPerFragment))
                    .open(session(), batch.getSchema())) {
                sink.write(batch);
                table.commit(sink.finish());
            }
            return table(name);
        }
    }

    /** The rows of a statement as text, sorted. */
    static List<String> sql(String statement) {
        return rows(SPARK.sql(statement));
    }

    static List<String> rows(Dataset<Row> frame) {
        return frame.collectAsList().stream()
                .map(row -> row.mkString(","))
                .sorted()
                .toList();
    }

    static Row call(String procedure, String table, String arguments) {
        return callIn(SPARK, procedure, table, arguments);
    }

    static Row callIn(SparkSession spark, String procedure, String table, String arguments) {
        return spark.sql("CALL lake.system.%s(table => '%s'%s)"
                        .formatted(procedure, name(table), arguments.isEmpty() ? "" : ", " + arguments))
                .first();
    }

    static BatchScanExec scanOf(Dataset<Row> frame) {
        SparkPlan plan = frame.queryExecution().sparkPlan();
        return (BatchScanExec) plan.collectLeaves().head();
    }

    static void assertRefused(String statement, String message) {
        assertRefused(() -> sql(statement), message);
    }

    /** Spark may wrap the error. */
    static void assertRefused(ThrowingCallable call, String message) {
        assertThatThrownBy(call).hasStackTraceContaining(message);
    }
}
