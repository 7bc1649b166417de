package dev.sarissa.sql.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.Pieces;
import dev.sarissa.types.Casts;
import dev.sarissa.types.KnownSchemaReader;
import dev.sarissa.types.PlainTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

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
     * @param schema the types that its columns had when it was written, as far as it tells
     */
    public record Contents(Schema schema, String query, long rows, long batchRows) {}

    public Contents inspect(Path file) throws IOException {
        ParquetFooter footer = ParquetFooter.read(file);
        Field names = footer.names();
        long batchRows = Math.max(1, Math.min(BATCH_ROWS_MAX, BATCH_BYTES / (footer.rowBytes() + 1)));
        String query = from(file, hasNanoseconds(file, names.getChildren(), batchRows) ? "timestamp_ns" : "timestamp");
        try (DuckDb.Result result = db.query(query + " LIMIT 0", allocator, 1)) {
            Field row = Fields.of(
                    "",
                    ArrowType.Struct.INSTANCE,
                    result.rows().getVectorSchemaRoot().getSchema().getFields());
            List<Field> fields = new ArrayList<>(
                    namedLike(DuckTypes.output(row, result.rows()), names).getChildren());
            List<Field> recorded = footer.recordedFields();
            for (int i = 0; recorded.size() == fields.size() && i < fields.size(); i++) {
                fields.set(i, restored(fields.get(i), recorded.get(i)));
            }
            return new Contents(new Schema(fields), query, footer.metadata().getNum_rows(), batchRows);
        } catch (SQLException e) {
            throw new IOException(DuckDb.reason(e), e);
        }
    }

    /** An INT96 holds both nanoseconds and any year, and no Arrow type does, so the values decide the unit. */
    private boolean hasNanoseconds(Path file, List<Field> names, long batchRows) throws IOException {
        String columns = IntStream.range(0, names.size())
                .filter(i -> Fields.contains(names.get(i), Kind.TIMESTAMP))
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
                    fine = hasAny(column, TimeNanoVector.class, (times, i) -> times.get(i) % 1000 != 0)
                            ? column.getName()
                            : fine;
                    far = hasAny(column, DateDayVector.class, (days, i) -> Math.abs(days.get(i)) >= NANOSECOND_DAYS)
                            ? column.getName()
                            : far;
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

    private static <V extends FieldVector> boolean hasAny(
            FieldVector vector, Class<V> type, BiPredicate<V, Integer> test) {
        return type.isInstance(vector)
                ? IntStream.range(0, vector.getValueCount())
                        .anyMatch(i -> !vector.isNull(i) && test.test(type.cast(vector), i))
                : vector.getChildrenFromFields().stream().anyMatch(child -> hasAny(child, type, test));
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
        return Conversions.isPlausible(found, DuckTypes.withTicks(plain))
                        || (Kind.of(found) == Kind.TEXT && Kind.of(plain) == Kind.UUID)
                ? plain
                : Fields.named(recorded.getName(), found);
    }

    /** Streams a file's rows. One reader may be open at a time. */
    public ArrowReader read(Contents file) throws IOException {
        try {
            return new Rows(db.query(file.query(), allocator, file.batchRows()), file, allocator);
        } catch (SQLException e) {
            throw new IOException(DuckDb.reason(e), e);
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
        String sql =
                "COPY (FROM source) TO %s (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false, KV_METADATA {%s: %s})"
                        .formatted(
                                DuckDb.literal(file.toAbsolutePath().toString()),
                                DuckDb.literal(ParquetFooter.SCHEMA_KEY),
                                DuckDb.literal(Base64.getEncoder().encodeToString(schema.serializeAsMessage())));
        Export export = new Export(rows);
        DuckDb.View view = db.view(
                "source",
                new Schema(schema.getFields().stream()
                        .map(DuckTypes::withTicks)
                        .map(DuckTypes::input)
                        .toList()),
                allocator,
                export);
        try (view) {
            db.execute(sql);
            return export.rows;
        } catch (SQLException e) {
            if (export.failure != null) {
                throw export.failure;
            }
            throw new IOException(DuckDb.reason(e), e);
        }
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

    /** Feeds a reader to DuckDB, and keeps its failure, which would come back as mere text. */
    private static final class Export implements DuckDb.BatchLoader {
        private final ArrowReader source;
        private long rows;
        private @Nullable RuntimeException failure;

        Export(ArrowReader source) {
            this.source = source;
        }

        @Override
        public boolean next(VectorSchemaRoot root) throws IOException {
            try {
                if (!source.loadNextBatch()) {
                    return false;
                }
                VectorSchemaRoot batch = source.getVectorSchemaRoot();
                for (int i = 0; i < batch.getFieldVectors().size(); i++) {
                    FieldVector column = batch.getVector(i);
                    try (FieldVector ticks =
                            DuckTypes.withTicks(column.getField()).createVector(column.getAllocator())) {
                        Casts.share(column, ticks);
                        Conversions.copy(ticks, root.getVector(i), DuckTypes.WRITER);
                    }
                }
                root.setRowCount(batch.getRowCount());
                rows += batch.getRowCount();
                return true;
            } catch (RuntimeException e) {
                failure = e;
                throw e;
            }
        }
    }

    /** A query's rows, checked against the count in the file's footer. */
    private static final class Rows extends KnownSchemaReader {
        private final DuckDb.Result result;
        private final Pieces pieces;
        private long remaining;

        Rows(DuckDb.Result result, Contents file, BufferAllocator allocator) {
            super(allocator, file.schema());
            this.result = result;
            this.pieces = new Pieces(result.rows());
            this.remaining = file.rows();
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            int rows;
            try {
                rows = pieces.next();
            } catch (IOException e) {
                throw new IOException(DuckDb.reason(e).replaceFirst("}$", ""), e);
            }
            if (rows == 0 && remaining != 0) {
                throw new IOException("it does not hold the number of rows that its footer gives");
            }
            VectorSchemaRoot root = getVectorSchemaRoot();
            for (int i = 0; rows > 0 && i < root.getFieldVectors().size(); i++) {
                Field stored = DuckTypes.withTicks(root.getSchema().getFields().get(i));
                Field found = result.rows().getVectorSchemaRoot().getVector(i).getField();
                try (FieldVector ticks = namedLike(stored, found).createVector(allocator)) {
                    pieces.copy(i, ticks, DuckTypes.WRITER);
                    Casts.share(ticks, root.getVector(i));
                }
            }
            root.setRowCount(rows);
            remaining -= rows;
            return rows > 0;
        }

        @Override
        protected void closeReadSource() throws IOException {
            result.close();
        }
    }
}
