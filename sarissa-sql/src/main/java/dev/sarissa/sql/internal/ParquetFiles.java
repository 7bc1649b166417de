package dev.sarissa.sql.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.types.Casts;
import dev.sarissa.types.Layouts;
import dev.sarissa.types.PlainTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads and writes Parquet files. Their Arrow types travel in the footer, where Arrow's own writers put them. */
public final class ParquetFiles implements AutoCloseable {
    /** Nanoseconds since 1970 fit a long on every day that is nearer to it than this. */
    private static final int NANOSECOND_DAYS = 106_751;

    private static final int BATCH_ROWS_MAX = 65_536;
    private static final long BATCH_BYTES = 16 << 20;

    private final DuckDb db = DuckDb.withFileAccess();
    private final BufferAllocator allocator;

    public ParquetFiles(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /**
     * How to read a file.
     *
     * @param fields the types that its columns had when it was written, as far as it tells
     */
    public record Contents(List<Field> fields, long rows, String query, long batchRows) {}

    public Contents inspect(Path file) throws IOException, SQLException {
        ParquetFooter footer = ParquetFooter.read(file);
        Field names = footer.names();
        long batchRows = Math.max(1, Math.min(BATCH_ROWS_MAX, BATCH_BYTES / (footer.rowBytes() + 1)));
        String query = from(file, hasNanoseconds(file, names.getChildren(), batchRows) ? "timestamp_ns" : "timestamp");
        try (DuckDb.Result result = db.query(query + " LIMIT 0", allocator, 1)) {
            List<Field> found = result.rows().getVectorSchemaRoot().getSchema().getFields();
            Field row = DuckTypes.output(Fields.of("", ArrowType.Struct.INSTANCE, found), result.rows());
            List<Field> fields = new ArrayList<>(namedLike(row, names).getChildren());
            List<Field> recorded = footer.recorded();
            for (int i = 0; recorded.size() == fields.size() && i < fields.size(); i++) {
                fields.set(i, restored(fields.get(i), recorded.get(i)));
            }
            return new Contents(fields, footer.rows(), query, batchRows);
        }
    }

    /** An INT96 holds both nanoseconds and any year, and no Arrow type does, so the values decide the unit. */
    private boolean hasNanoseconds(Path file, List<Field> names, long batchRows) throws IOException {
        String columns = IntStream.range(0, names.size())
                .filter(i -> Fields.contains(names.get(i), Kind.DATE))
                .mapToObj(i -> "#" + (i + 1))
                .collect(Collectors.joining(", "));
        if (columns.isEmpty()) {
            return false;
        }
        String fine = null;
        String far = null;
        try (DuckDb.Result result = db.query("SELECT " + columns + from(file, "struct"), allocator, batchRows)) {
            while (result.rows().loadNextBatch()) {
                for (FieldVector column : result.rows().getVectorSchemaRoot().getFieldVectors()) {
                    String name = column.getName();
                    fine = hasAny(column, MinorType.TIMENANO, nanos -> nanos % 1000 != 0) ? name : fine;
                    far = hasAny(column, MinorType.DATEDAY, days -> Math.abs(days) >= NANOSECOND_DAYS) ? name : far;
                }
            }
        } catch (SQLException e) {
            throw new IOException("its INT96 times are damaged or out of range: " + DuckDb.reason(e), e);
        }
        if (fine != null && far != null) {
            throw new IOException(
                    "column '%s' has INT96 times with nanoseconds, and '%s' has some outside the years 1678 to 2261, which no one unit holds"
                            .formatted(fine, far));
        }
        return fine != null;
    }

    private static boolean hasAny(FieldVector vector, MinorType type, LongPredicate test) {
        if (vector.getMinorType() != type) {
            return vector.getChildrenFromFields().stream().anyMatch(child -> hasAny(child, type, test));
        }
        return IntStream.range(0, vector.getValueCount())
                .anyMatch(i -> !vector.isNull(i) && test.test(Layouts.number((BaseFixedWidthVector) vector, i)));
    }

    /**
     * DuckDB adds a suffix such as {@code _1} to a name that differs from another only in case. This adds or removes
     * those within a field as a model has them. The two may differ in wrappers of one child, such as those of a list.
     */
    private static Field namedLike(Field field, Field model) {
        List<Field> children = new ArrayList<>(field.getChildren());
        List<Field> models = model.getChildren();
        while (models.size() == 1) {
            models = models.get(0).getChildren();
        }
        if (children.size() == 1) {
            children.set(0, namedLike(children.get(0), model));
        } else if (children.size() == models.size()) {
            for (int i = 0; i < children.size(); i++) {
                String own = children.get(i).getName();
                String other = models.get(i).getName();
                String name = own.startsWith(other + "_") || other.startsWith(own + "_") ? other : own;
                children.set(i, Fields.named(name, namedLike(children.get(i), models.get(i))));
            }
        }
        return new Field(field.getName(), field.getFieldType(), children);
    }

    private static Field restored(Field found, Field recorded) {
        Field plain = PlainTypes.ofSerialized(recorded);
        boolean spelledUuid = Kind.of(found) == Kind.TEXT && Kind.of(plain) == Kind.UUID;
        boolean suits = spelledUuid || Conversions.isPlausible(found, DuckTypes.withTicks(plain));
        return suits ? plain : Fields.named(recorded.getName(), found);
    }

    /** Streams a file's rows in DuckDB's types. One result may be open at a time. */
    public DuckDb.Result read(Contents file) throws SQLException {
        return db.query(file.query(), allocator, file.batchRows());
    }

    /** Gives some values of a column that DuckDB has read the type of its field among the {@link Contents}. */
    public FieldVector restore(FieldVector found, int start, int count, Field field) {
        try (FieldVector ticks =
                namedLike(DuckTypes.withTicks(field), found.getField()).createVector(allocator)) {
            Conversions.copy(found, start, count, PlainTypes.NO_DICTIONARIES, ticks, DuckTypes.WRITER);
            FieldVector restored = field.createVector(allocator);
            Casts.share(ticks, restored);
            return restored;
        }
    }

    /** Writes all of {@code rows} to a file, and returns their number. */
    public long write(ArrowReader rows, Path file) throws IOException {
        Schema schema = rows.getVectorSchemaRoot().getSchema();
        Fields.caseTwin(schema.getFields()).ifPresent(name -> {
            throw new InvalidInputException(
                    "Cannot write Parquet: the name of column '%s' differs from another only in case. Rename one, or use --format arrow."
                            .formatted(name));
        });
        String types = Base64.getEncoder().encodeToString(schema.serializeAsMessage());
        String sql =
                "COPY (FROM source) TO %s (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false, KV_METADATA {'%s': '%s'})"
                        .formatted(DuckDb.literal(file.toAbsolutePath().toString()), ParquetFooter.SCHEMA_KEY, types);
        Schema offered = new Schema(schema.getFields().stream()
                .map(field -> DuckTypes.input(DuckTypes.withTicks(field)))
                .toList());
        // A failure of the reader would come back from DuckDB as mere text.
        AtomicReference<RuntimeException> failure = new AtomicReference<>();
        DuckDb.View view = db.view("source", offered, allocator, root -> {
            try {
                return rows.loadNextBatch() && offer(rows.getVectorSchemaRoot(), root);
            } catch (RuntimeException e) {
                failure.set(e);
                throw e;
            }
        });
        try (view;
                Statement statement = db.connection().createStatement()) {
            return statement.executeLargeUpdate(sql);
        } catch (SQLException e) {
            if (failure.get() != null) {
                throw failure.get();
            }
            throw new IOException(DuckDb.reason(e), e);
        }
    }

    private static boolean offer(VectorSchemaRoot batch, VectorSchemaRoot root) {
        for (int i = 0; i < batch.getFieldVectors().size(); i++) {
            FieldVector column = batch.getVector(i);
            try (FieldVector ticks = DuckTypes.withTicks(column.getField()).createVector(column.getAllocator())) {
                Casts.share(column, ticks);
                Conversions.copy(ticks, root.getVector(i), DuckTypes.WRITER);
            }
        }
        root.setRowCount(batch.getRowCount());
        return true;
    }

    /** DuckDB reads every path as a glob, so wildcards in a name are put in brackets. */
    private static String from(Path file, String int96Type) {
        String pattern = file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]");
        return " FROM read_parquet(%s, hive_partitioning = false, int96_as = '%s')"
                .formatted(DuckDb.literal(pattern), int96Type);
    }

    @Override
    public void close() {
        db.close();
    }
}
