package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SETTINGS;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.IoStats;
import dev.sarissa.Table;
import dev.sarissa.testing.StoredBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProcedureTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    @Test
    void compactsIndexesAndCleansUp() {
        Table table = numbers("t", 12, 2);
        table.delete("id = 3");
        assertThat(call("compact", "t", "target_rows => 4, tasks_per_commit => 2")
                        .mkString(","))
                .isEqualTo("4,3,6,3");
        assertThat(call("compact", "t", "target_rows => 4").getLong(1)).isZero();

        assertThat(call("index", "t", "column => 'x', type => 'bloom'").getLong(1))
                .isEqualTo(11);
        assertThat(table.latest().scan().where("x = 55").explain().skippedByIndexes())
                .isEqualTo(1);
        assertThat(sql("SELECT id FROM t WHERE x IN (50, 55)")).containsExactly("5");
        assertRefused(() -> call("index", "t", "column => 'x', type => 'btree'"), "one of [bloom, zonemap]");
        call("drop_index", "t", "column => 'x', type => 'bloom'");

        assertThat(call("cleanup", "t", "").getLong(1)).isZero();
        assertThat(call("cleanup", "t", "older_than => INTERVAL '0' SECOND").getLong(1))
                .isPositive();
        assertThat(Path.of(path("t"), "data").toFile().list()).hasSize(3);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void restoresColumnsAndSaysWhatAWholeRestoreTookBack() {
        numbers("t", 2, 2);
        sql("UPDATE t SET x = -1, id = id + 5");
        sql("INSERT INTO t VALUES (9, 90)");
        assertThat(call("restore", "t", "version => 1, columns => array('x')").json())
                .contains("\"version\":4,", "\"columns_written\":[\"x\"]");
        assertThat(sql("SELECT * FROM t")).containsExactly("5,0", "6,10", "9,90");
        assertRefused(() -> call("restore", "t", "version => 1, columns => array()"), "column");
        assertRefused(() -> call("restore", "t", "version => 1, columns => array('y')"), "'y'");

        sql("ALTER TABLE t RENAME COLUMN id TO key");
        sql("ALTER TABLE t ADD COLUMN y INT");
        assertThat(call("restore", "t", "version => 4, columns => array('x')").json())
                .contains("\"columns_added\":[]");
        assertThat(call("restore", "t", "version => 1").json())
                .contains(
                        "\"rows_before\":3,\"rows_after\":2,\"columns_added\":[],\"columns_removed\":[\"y\"],\"columns_renamed\":{\"key\":\"id\"}");
        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "1,10");
    }

    @Test
    void purgesOnExecutorsAndNamesWhatHoldsTheRest() throws IOException {
        long secret = 0x5ec2e75ec2e7123L;
        sql("CREATE TABLE t AS FROM VALUES (1, 5L), (2, %dL) v(id, x) SELECT /*+ COALESCE(1) */ *".formatted(secret));
        call("tag", "t", "name => 'old'");
        sql("DELETE FROM t WHERE id = 2");
        String now = "older_than => INTERVAL '0' SECOND";

        Row planned = call("purge", "t", now + ", dry_run => true");
        assertThat(planned.<Long>getAs("files_rewritten")).isEqualTo(1);
        assertThat(table("t").latest().version()).isEqualTo(3);

        IoStats before = SETTINGS.taskSession().io();
        assertRefused(() -> call("purge", "t", now), "The purge is not complete");
        assertRefused(() -> call("purge", "t", now), "'old'");
        assertThat(call("purge", "t", now + ", allow_incomplete => true").json())
                .contains("\"complete\":false", "{\"kind\":\"tag\",\"name\":\"old\"");
        assertThat(SETTINGS.taskSession().io().since(before).writes()).isPositive();
        Row holder = call("cleanup", "t", now).<Row>getList(4).get(0);
        assertThat(holder.mkString(",")).matches("tag,old,[1-9]\\d*,.+");
        assertThat(isStored(secret)).isTrue();

        call("delete_tag", "t", "name => 'old'");
        assertThat(call("purge", "t", now).json()).endsWith("\"complete\":true,\"held_by\":[]}");
        assertThat(isStored(secret)).isFalse();
        assertThat(sql("SELECT * FROM t")).containsExactly("1,5");

        sql("DROP TABLE t PURGE");
        assertThat(files()).isEmpty();
    }

    private static List<Path> files() throws IOException {
        try (Stream<Path> paths = Files.walk(Path.of(path("")))) {
            return paths.filter(file -> file.startsWith(path("t")) && Files.isRegularFile(file))
                    .toList();
        }
    }

    private static boolean isStored(long value) throws IOException {
        for (Path file : files()) {
            if (StoredBytes.has(Files.readAllBytes(file), value)) {
                return true;
            }
        }
        return false;
    }

    @Test
    void exportsAndImports() {
        numbers("t", 5, 2).delete("id = 0");
        String dataset = "dataset => '%s'".formatted(path("t.lance"));
        assertThat(call("export", "t", dataset + ", copy => true").<Long>getAs("rows"))
                .isEqualTo(4);
        assertThat(call("import", "back", dataset).<Long>getAs("rows")).isEqualTo(4);
        assertThat(sql("SELECT * FROM back WHERE id < 4")).containsExactly("1,10", "2,20", "3,30");
        call("import", "narrow", dataset + ", columns => array('x')");
        assertThat(sql("SELECT * FROM narrow WHERE x < 30")).containsExactly("10", "20");
    }

    @Test
    void executorsRecordTheChecksumsThatAnImportLeft() {
        numbers("t", 5, 2);
        String dataset = "dataset => '%s'".formatted(path("t.lance"));
        call("export", "t", dataset + ", copy => true");
        assertThat(call("import", "back", dataset + ", max_checksum_bytes => 0").toString())
                .contains("sarissa checksum");

        assertThat(call("checksum", "back", "").<Long>getAs("files")).isEqualTo(3);

        assertThat(call("checksum", "back", "repair => true").mkString(",")).isEqualTo("2,0,0");
        assertThat(sql("SELECT sum(x) FROM back")).containsExactly("100");
    }

    /** The table has no large bitmap and no index yet, which are the only metadata that a task may read. */
    @Test
    void tasksReadNoRootOrManifest() {
        Table table = numbers("t", 600, 2);
        assertThat(table.latest().fragmentTree().height()).isGreaterThan(1);
        IoStats before = SETTINGS.taskSession().io();
        for (Runnable work : List.<Runnable>of(
                () -> sql("INSERT INTO t SELECT id + 600, x FROM t WHERE id < 10"),
                () -> sql("UPDATE t SET x = 1 WHERE id < 20"),
                () -> sql("DELETE FROM t WHERE id = 30"),
                () -> call("compact", "t", ""),
                () -> call("backfill", "t", "column => 'y', expression => 'x + 1'"),
                () -> assertThat(sql("SELECT count(*), sum(y - x) FROM t")).containsExactly("609,609"),
                () -> call("index", "t", "column => 'y', type => 'bloom'"))) {
            work.run();
            IoStats tasks = SETTINGS.taskSession().io().since(before);
            assertThat(tasks.reads() + tasks.lists()).isZero();
        }
        // A row map, a receipt and an index, which shows that the work was done in this session.
        assertThat(SETTINGS.taskSession().io().since(before).writes()).isEqualTo(3);
    }
}
