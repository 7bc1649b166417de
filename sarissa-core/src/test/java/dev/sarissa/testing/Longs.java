package dev.sarissa.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.types.Batches;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Rows of 64-bit integers, which are all that most tests need. */
public final class Longs {
    private Longs() {}

    public static Field field(String name) {
        return Field.nullable(name, new ArrowType.Int(64, true));
    }

    public static Schema schema(String... names) {
        return new Schema(Stream.of(names).map(Longs::field).toList());
    }

    /** A batch in which every column holds {@code value(row)}. */
    public static VectorSchemaRoot batch(
            BufferAllocator allocator, int rows, IntFunction<Long> value, String... names) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema(names), allocator);
        for (FieldVector vector : batch.getFieldVectors()) {
            for (int row = 0; row < rows; row++) {
                Long cell = value.apply(row);
                if (cell != null) {
                    ((BigIntVector) vector).setSafe(row, cell);
                }
            }
        }
        batch.setRowCount(rows);
        return batch;
    }

    /** A reader of a batch, which it closes. */
    public static ArrowReader reader(VectorSchemaRoot batch, BufferAllocator allocator) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (batch;
                ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
            writer.writeBatch();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator);
    }

    /** A reader of rows that are given one by one. */
    public static ArrowReader reader(BufferAllocator allocator, List<String> names, List<Long[]> rows) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema(names.toArray(String[]::new)), allocator);
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < names.size(); column++) {
                if (rows.get(row)[column] != null) {
                    ((BigIntVector) batch.getVector(column)).setSafe(row, rows.get(row)[column]);
                }
            }
        }
        batch.setRowCount(rows.size());
        return reader(batch, allocator);
    }

    /** The values of a scan's first column. */
    public static List<Long> values(Scan scan) {
        return rows(scan).stream().map(row -> (Long) row.get(0)).toList();
    }

    public static List<List<Object>> rows(Scan scan) {
        List<List<Object>> rows = new ArrayList<>();
        Batches.drain(
                scan.read(),
                batch -> IntStream.range(0, batch.getRowCount())
                        .forEach(row -> rows.add(batch.getFieldVectors().stream()
                                .map(vector -> vector.getObject(row))
                                .toList())));
        return rows;
    }

    /** The rows of any types, in a form that can be compared exactly. */
    public static List<List<Object>> exactRows(Scan scan) {
        try (ArrowReader reader = scan.read()) {
            return RandomBatches.rows(reader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A column's value for each id. */
    public static SortedMap<Long, Long> byId(Snapshot snapshot, String column) {
        SortedMap<Long, Long> values = new TreeMap<>();
        for (List<Object> row : rows(snapshot.scan().select("id", column))) {
            assertThat(values).doesNotContainKey((Long) row.get(0));
            values.put((Long) row.get(0), (Long) row.get(1));
        }
        return values;
    }

    /** The values that {@link #byId} should give for the ids below {@code end}. */
    public static SortedMap<Long, Long> expected(long end, LongFunction<Long> value, long... without) {
        SortedMap<Long, Long> values = new TreeMap<>();
        LongStream.range(0, end).forEach(id -> values.put(id, value.apply(id)));
        LongStream.of(without).forEach(values::remove);
        return values;
    }
}
