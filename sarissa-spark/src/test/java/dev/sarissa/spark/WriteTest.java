package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.session;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.table.SarissaTable;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SeededEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfoImpl;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private static Dataset<Row> range(int start, int end) {
        return SPARK.range(start, end, 1, 2).selectExpr("id", "id * 10 AS x");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 64})
    void writesWithExactlyTheTasksAskedFor(int tasks) {
        Table table = numbers("t", 0, 1);
        range(0, 2000)
                .write()
                .format("sarissa")
                .option("write_tasks", tasks)
                .mode("append")
                .save(path("t"));
        assertThat(table.latest().version()).isEqualTo(2);
        assertThat(table.latest().fragmentCount()).isEqualTo(tasks);
        assertThat(table.latest().rowCount()).isEqualTo(2000);
    }

    @Test
    void followsSaveModesAndSorts() throws Exception {
        range(0, 3).write().format("sarissa").mode("append").save(path("t"));
        range(3, 5).select("x", "id").write().format("sarissa").mode("append").save(path("t"));
        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "1,10", "2,20", "3,30", "4,40");
        assertRefused(() -> range(0, 1).write().format("sarissa").save(path("t")), "ErrorIfExists");

        range(0, 40)
                .selectExpr("id * 7 % 40 AS id", "x")
                .write()
                .format("sarissa")
                .option("sort_by", "id")
                .option("write_tasks", 2)
                .mode("overwrite")
                .save(path("t"));
        assertThat(table("t").latest().version()).isEqualTo(3);
        assertThat(Longs.values(table("t").latest().scan().select("id")))
                .hasSize(40)
                .isSorted();

        assertRefused(() -> range(0, 1).writeTo("t").option("write_task", 2).append(), "Did you mean 'write_tasks'?");
        assertRefused(() -> range(0, 1).writeTo("t").option("write_tasks", 0).append(), "but is '0'");
        assertRefused(() -> range(0, 1).writeTo("t").option("sort_by", "idd").append(), "Did you mean 'id'?");
        assertRefused("CREATE TABLE v AS SELECT parse_json('1') AS doc", "Cannot store the variant in column 'doc'");
    }

    @Test
    void clustersAndOverwritesPartitions() {
        range(0, 30)
                .selectExpr("id", "IF(id % 3 = 0, NULL, id % 3) AS `a.b`")
                .write()
                .format("sarissa")
                .partitionBy("a.b")
                .save(path("t"));
        assertThat(table("t").latest().fragmentCount()).isEqualTo(3);

        sql("INSERT OVERWRITE t PARTITION (`a.b` = 1) VALUES (100), (101)");
        assertThat(table("t").latest().version()).isEqualTo(2);
        assertThat(sql("SELECT `a.b`, count(*) FROM t GROUP BY 1")).containsExactly("1,2", "2,10", "null,10");
        assertRefused(
                () -> SPARK.table("t").writeTo("t").overwrite(functions.expr("id % 2 = 0")),
                "Cannot overwrite the rows");

        SPARK.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
        try {
            assertRefused(
                    () -> SPARK.table("t")
                            .limit(1)
                            .write()
                            .format("sarissa")
                            .mode("overwrite")
                            .save(path("t")),
                    "no dynamic partition overwrite");
        } finally {
            SPARK.conf().unset("spark.sql.sources.partitionOverwriteMode");
        }
    }

    /** Local mode never speculates, so this plays Spark's part: both attempts finish, and the driver hears of one. */
    @Test
    void twoAttemptsThatBothFinishAddTheirRowsOnce() throws IOException {
        Table table = numbers("t", 0, 1);
        Source source = Source.of(SparkFixture.SETTINGS, table, table.latest());
        BatchWrite write = new SarissaTable("t", source)
                .newWriteBuilder(new LogicalWriteInfoImpl(
                        "query", source.schema(), CaseInsensitiveStringMap.empty(), Optional.empty(), Optional.empty()))
                .build()
                .toBatch();
        DataWriterFactory writers = write.createBatchWriterFactory(() -> 1);
        try (DataWriter<InternalRow> slow = writers.createWriter(0, 1);
                DataWriter<InternalRow> fast = writers.createWriter(0, 2)) {
            slow.write(new GenericInternalRow(new Object[] {1L, 10L}));
            fast.write(new GenericInternalRow(new Object[] {1L, 11L}));
            WriterCommitMessage chosen = fast.commit();
            slow.commit();
            write.commit(new WriterCommitMessage[] {chosen});
            slow.abort();
            fast.abort();
        }
        assertThat(sql("SELECT * FROM t")).containsExactly("1,11");
        assertThat(table.verify().problems()).isEmpty();
    }

    /** The fixture finds the leaks. */
    @Test
    void interruptedTasksFreeTheirMemory() {
        Table table = numbers("t", 20_000, 1000);
        UDF1<Long, Long> interrupt = id -> {
            if (id % 10_000 == 2500) {
                Thread.currentThread().interrupt();
                throw new InterruptedException("The task was killed");
            }
            return -id;
        };
        SPARK.udf().register("interrupt", interrupt, DataTypes.LongType);
        assertRefused("INSERT INTO t WITH ('write_buffer_bytes' = '4k') SELECT id, interrupt(id) FROM t", "was killed");
        assertRefused("UPDATE t SET x = interrupt(id)", "was killed");
        assertRefused("CALL lake.system.backfill('%s', 'y', 'interrupt(id)')".formatted(path("t")), "was killed");
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @Test
    void aRetriedTaskAddsItsRowsOnce() throws Exception {
        Table table = numbers("t", 0, 1);
        UDF1<Long, Long> flaky = id -> {
            if (id == 90 && TaskContext.get().attemptNumber() == 0) {
                throw new IOException("The first attempt fails");
            }
            return id;
        };
        range(0, 100)
                .withColumn("x", functions.udf(flaky, DataTypes.LongType).apply(functions.col("id")))
                .writeTo("t")
                .option("rows_per_fragment", 10)
                .option("write_buffer_bytes", 64)
                .append();
        assertThat(Longs.values(table.latest().scan().select("x")))
                .isEqualTo(LongStream.range(0, 100).boxed().toList());
        assertThat(Path.of(path("t"), "data").toFile().list()).hasSize(10);
    }

    @Test
    void aFailedWriteLeavesTheTableAsItWas() {
        Table table = numbers("t", 2, 2);
        String failing = "SELECT id, IF(id = 9, raise_error('bad row'), id) AS x FROM range(0, 10, 1, 2)";
        assertRefused("INSERT OVERWRITE t " + failing, "bad row");
        assertRefused("REPLACE TABLE t AS " + failing, "bad row");
        assertRefused("CREATE TABLE u AS " + failing, "bad row");
        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(table.verify().problems()).isEmpty();
        assertThat(session().exists(path("u"))).isFalse();
    }

    @Test
    void aStreamWritesEachEpochOnce(@TempDir Path directory) throws Exception {
        Path input = Files.createDirectory(directory.resolve("input"));
        Path checkpoint = directory.resolve("checkpoint");
        Files.writeString(input.resolve("1"), "a\nb");
        stream(input, checkpoint);

        // As if the driver had died between the table's commit and its own.
        Files.delete(checkpoint.resolve("commits/0"));
        Files.deleteIfExists(checkpoint.resolve("commits/.0.crc"));
        Files.writeString(input.resolve("2"), "c");
        stream(input, checkpoint);
        assertThat(sql("SELECT * FROM t")).containsExactly("a", "b", "c");
        assertThat(table("t").latest().version()).isEqualTo(3);
    }

    @Test
    void aStreamThatWasStoppedForLongerThanKeysLastWritesItsEpochOnce(@TempDir Path directory) throws Exception {
        Path input = Files.createDirectory(directory.resolve("input"));
        Path checkpoint = directory.resolve("checkpoint");
        Files.writeString(input.resolve("1"), "a");
        stream(input, checkpoint);
        Files.delete(checkpoint.resolve("commits/0"));
        Files.deleteIfExists(checkpoint.resolve("commits/.0.crc"));
        long later = System.currentTimeMillis() + Duration.ofDays(8).toMillis();
        Engine.Parts parts =
                new Engine.Parts(new SeededEnvironment(new Random(7), later), store -> store, ArrowIpcFormat::new);
        try (Session nextWeek = Engine.create(SessionOptions.defaults(), parts)) {
            nextWeek.open(path("t")).addColumn(Longs.field("x"));
            nextWeek.open(path("t")).cleanup(Duration.ZERO);
        }
        Files.writeString(input.resolve("2"), "b");

        stream(input, checkpoint);

        assertThat(sql("SELECT value FROM t")).containsExactly("a", "b");
    }

    @Test
    void aCompleteStreamReplacesACatalogsTable(@TempDir Path directory) throws Exception {
        Path input = Files.createDirectory(directory.resolve("input"));
        Files.writeString(input.resolve("1"), "a\nb");
        Files.writeString(input.resolve("2"), "a");
        SPARK.readStream()
                .option("maxFilesPerTrigger", 1)
                .text(input.toString())
                .groupBy("value")
                .count()
                .writeStream()
                .format("sarissa")
                .outputMode("complete")
                .option("checkpointLocation", directory.resolve("checkpoint").toString())
                .trigger(Trigger.AvailableNow())
                .toTable("lake." + SparkFixture.name("t"))
                .awaitTermination();
        assertThat(sql("SELECT * FROM t")).containsExactly("a,2", "b,1");
    }

    private static void stream(Path input, Path checkpoint) throws Exception {
        SPARK.readStream()
                .text(input.toString())
                .writeStream()
                .format("sarissa")
                .option("checkpointLocation", checkpoint.toString())
                .option("write_tasks", 2)
                .trigger(Trigger.AvailableNow())
                .start(path("t"))
                .awaitTermination();
    }
}
