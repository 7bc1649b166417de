package dev.sarissa.spark;

import static dev.sarissa.spark.Rivals.assign;
import static dev.sarissa.spark.Rivals.meanwhile;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.name;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CompactionOptions;
import dev.sarissa.ConflictException;
import dev.sarissa.NewFragment;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.scan.SliceTask;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.testing.Longs;
import dev.sarissa.work.RowEditor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RowChangeTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private static List<String> patchedRows(Table table, String column) {
        return ((TableScan) table.latest().scan().select(column))
                .tasks()
                .flatMap(task -> ((SliceTask) task)
                        .slice().layers().get(0).stream()
                                .skip(1)
                                .map(layer ->
                                        task.fragmentId() + ":" + layer.rows().count()))
                .toList();
    }

    @Test
    void deletesWithDeletionVectors() {
        Table table = numbers("t", 10, 4);
        sql("DELETE FROM t WHERE id % 3 = 0 OR id IN (SELECT 4)");
        assertThat(sql("SELECT id FROM t")).containsExactly("1", "2", "5", "7", "8");
        assertThat(Path.of(path("t"), "data").toFile().list()).hasSize(3);
        assertThat(table.history().findFirst().orElseThrow().changes())
                .containsExactly(new Version.Change("delete", "", 5, 3));
        sql("DELETE FROM t");
        assertThat(table.latest().rowCount()).isZero();
    }

    @Test
    void updatesOnlyTheCellsThatChangeAndKeepsStagedValues() {
        Table table = numbers("t", 8, 4);
        call("backfill", "t", "column => 'y', expression => 'id + 1', job => 'ids', publish => false");
        call("backfill", "t", "column => 'z', expression => 'x + 1', job => 'xs', publish => false");
        sql("UPDATE t SET id = id, x = IF(id = 2, 20, -x) WHERE id BETWEEN 1 AND 4");

        assertThat(Longs.values(table.latest().scan().select("x")))
                .containsExactly(0L, -10L, 20L, -30L, -40L, 50L, 60L, 70L);
        assertThat(patchedRows(table, "id")).isEmpty();
        assertThat(patchedRows(table, "x")).containsExactly("0:2", "1:1");
        assertThat(sql("SELECT name, staged_rows, pending_rows FROM lake.%s.jobs".formatted(name("t"))))
                .containsExactly("ids,8,0", "xs,5,3");
    }

    @Test
    void mergesInOneVersion() {
        Table table = numbers("t", 6, 3);
        sql("""
                MERGE INTO t USING (FROM VALUES (1, NULL), (2, 20), (3, 33), (4, -1), (9, 99) v(id, x) SELECT *) s ON t.id = s.id
                WHEN MATCHED AND s.x < 0 THEN DELETE
                WHEN MATCHED THEN UPDATE SET *
                WHEN NOT MATCHED THEN INSERT *
                WHEN NOT MATCHED BY SOURCE AND t.id = 5 THEN UPDATE SET x = 55""");
        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "1,null", "2,20", "3,33", "5,55", "9,99");
        assertThat(table.latest().version()).isEqualTo(2);
        assertThat(patchedRows(table, "id")).isEmpty();
        assertThat(patchedRows(table, "x")).containsExactly("0:1", "1:2");
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void movesARowWhoseClusterValueChanges() {
        sql("CREATE TABLE t PARTITIONED BY (part) AS SELECT id, id % 2 AS part, 'a' AS _original FROM range(4)");
        sql("UPDATE t SET part = IF(id = 0, 1, part), _original = 'b' WHERE id < 2");
        assertThat(sql("SELECT * FROM t")).containsExactly("0,1,b", "1,1,b", "2,0,a", "3,1,a");
        assertThat(table("t").latest().fragmentCount()).isEqualTo(3);

        meanwhile(() -> table("t").delete("id = 2"));
        assertRefused("UPDATE t SET part = meanwhile(id) WHERE id = 2", "were deleted after version 2");
        assertThat(sql("SELECT id FROM t")).containsExactly("0", "1", "3");

        meanwhile(() -> {
            Table table = table("t");
            table.addColumn(Longs.schema("x").findField("x"));
            assign(table, "id = 3", "x", 7);
        });
        assertRefused("UPDATE t SET part = meanwhile(id) WHERE id = 3", "has since written 'x'");
    }

    @Test
    void conflictsWithAMoveOfItsRow() {
        sql("CREATE TABLE t PARTITIONED BY (part) AS SELECT id, id % 2 AS part, 0L AS x FROM range(4)");
        Table table = table("t");
        Snapshot read = table.latest();
        sql("UPDATE t SET part = 5 WHERE id = 0");
        assertThatThrownBy(() -> table.delete(read.scan().where("id = 0"))).isInstanceOf(ConflictException.class);

        meanwhile(() -> move(table, 1));
        assertRefused("UPDATE t SET x = meanwhile(id) WHERE id = 1", "another cluster");
        meanwhile(() -> move(table, 2));
        assertRefused("DELETE FROM t WHERE meanwhile(id) = 2", "another cluster");
        assertThat(sql("SELECT * FROM t")).containsExactly("0,5,0", "1,9,0", "2,9,0", "3,1,0");
    }

    /** As an {@code UPDATE} of the cluster column does, which cannot run inside another's task. */
    private static void move(Table table, long id) {
        Snapshot read = table.latest();
        Session session = SparkFixture.session();
        try (RowEditor.Sink edits = table.editor(read).open(session);
                ArrowReader row = Longs.reader(
                        session.allocator(), List.of("id", "part", "x"), List.<Long[]>of(new Long[] {id, 9L, 0L}))) {
            Longs.values(read.scan().where("id = " + id).select(Scan.ROW_ADDRESS))
                    .forEach(edits::delete);
            NewFragment moved = table.writer(WriteOptions.defaults())
                    .write(session, row)
                    .get(0)
                    .moved();
            table.edit(read, List.of(), List.of(edits.finish()), List.of(moved));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void followsACompactionAndConflictsWithAnUpdate() {
        Table table = numbers("t", 6, 2);
        meanwhile(() -> {
            table.delete("id = 0");
            table.compaction(CompactionOptions.defaults()).run();
        });
        sql("UPDATE t SET x = meanwhile(-id) WHERE id < 4");
        assertThat(sql("SELECT * FROM t")).containsExactly("1,-1", "2,-2", "3,-3", "4,40", "5,50");

        meanwhile(() -> assign(table, "id = 4", "x", 7));
        assertRefused("DELETE FROM t WHERE x > 0 AND meanwhile(id) = 4", "has since written 'x'");
        assertThat(sql("SELECT x FROM t WHERE id = 4")).containsExactly("7");
    }
}
