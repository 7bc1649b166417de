package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.session;
import static dev.sarissa.spark.SparkFixture.table;

import dev.sarissa.Table;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Other writers, which commit in the middle of a statement. */
final class Rivals {
    private static volatile Runnable rival = () -> {};

    private Rivals() {}

    /** Has the function {@code meanwhile} make a change when it is first called. */
    static void meanwhile(Runnable change) {
        AtomicInteger calls = new AtomicInteger();
        always(() -> {
            if (calls.getAndIncrement() == 0) {
                change.run();
            }
        });
    }

    /** Has it make the change on every call. */
    static void always(Runnable change) {
        rival = change;
        UDF1<Long, Long> function = value -> {
            rival.run();
            return value;
        };
        SPARK.udf().register("meanwhile", function, DataTypes.LongType);
    }

    static void assign(Table table, String where, String column, long value) {
        table.update(
                table.latest().scan().where(where),
                List.of(column),
                input -> Longs.batch(session().allocator(), input.getRowCount(), row -> value, column));
    }

    /** Appends to a table of {@link SparkFixture#numbers}. */
    static void append(Table table, long id, long x) {
        try (ArrowReader row =
                Longs.reader(session().allocator(), List.of("id", "x"), List.<Long[]>of(new Long[] {id, x}))) {
            table.append(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
