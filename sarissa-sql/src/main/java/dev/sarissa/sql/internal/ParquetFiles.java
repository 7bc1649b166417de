package dev.sarissa.sql.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.Pieces;
import dev.sarissa.types.Casts;
import dev.sarissa.types.KnownSchemaReader;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.SchemaMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Reads and writes Parquet files. Their Arrow types travel in the footer, where Arrow's own writers put them. */
public final class ParquetFiles implements AutoCloseable {
    private static final String SCHEMA_KEY = "ARROW:schema";
    private static final int BATCH_ROWS_MAX = 65_536;
    private static final long BATCH_BYTES = 16 << 20;

    private final DuckDb db = DuckDb.withFileAccess();
    private final BufferAllocator allocator;

    public ParquetFiles(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** The types that the file's columns had when it was written, as far as it tells. */
    public Schema schema(Path file) throws IOException {
        try {
            List<String> wide = db.strings("SELECT name FROM parquet_schema(%s) WHERE precision > %d"
                    .formatted(pattern(file), Fields.DECIMAL_DIGITS_MAX));
            if (!wide.isEmpty()) {
                throw new IOException(
                        "column '%s' has decimals of over 38 digits, which only an Arrow file can bring in"
                                .formatted(wide.get(0)));
            }
            List<Field> found;
            try (DuckDb.Result result = db.query(select(file) + " LIMIT 0", allocator, 1)) {
                found = result.rows().getVectorSchemaRoot().getSchema().getFields().stream()
                        .map(field -> DuckTypes.output(field, result.rows()))
                        .toList();
            }
            List<Field> recorded = recordedFields(file);
            if (recorded.size() != found.size()) {
                return new Schema(found);
            }
            return new Schema(IntStream.range(0, found.size())
                    .mapToObj(i -> restored(found.get(i), recorded.get(i)))
                    .toList());
        } catch (SQLException e) {
            throw new IOException(DuckDb.reason(e), e);
        }
    }

    private List<Field> recordedFields(Path file) throws SQLException {
        List<String> values = db.strings("SELECT decode(value) FROM parquet_kv_metadata(%s) WHERE key = %s::BLOB"
                .formatted(pattern(file), DuckDb.literal(SCHEMA_KEY)));
        if (values.isEmpty()) {
            return List.of();
        }
        try {
            return SchemaMessage.parse(Base64.getMimeDecoder().decode(values.get(0)))
                    .getFields();
        } catch (IllegalArgumentException | InvalidInputException unreadable) {
            // The record is only a hint: the Parquet types hold every value.
            return List.of();
        }
    }

    private static Field restored(Field found, Field recorded) {
        Field plain = PlainTypes.ofSerialized(recorded);
        return Conversions.isPlausible(found, DuckTypes.withTicks(plain))
                        || (Kind.of(found) == Kind.TEXT && Kind.of(plain) == Kind.UUID)
                ? plain
                : Fields.named(recorded.getName(), found);
    }

    /** Streams the file's rows under its {@link #schema}. One reader may be open at a time. */
    public ArrowReader read(Path file, Schema schema) throws IOException {
        try {
            String rows = db.strings("SELECT num_rows FROM parquet_file_metadata(%s)".formatted(pattern(file)))
                    .get(0);
            // Dictionaries make a file much smaller than its values, so each value counts for at least 8 bytes.
            String widest = """
                    SELECT coalesce(max(bytes), 0)::BIGINT FROM (
                      SELECT sum(greatest(total_uncompressed_size, 8 * num_values)) // max(row_group_num_rows) AS bytes
                      FROM parquet_metadata(%s) GROUP BY row_group_id)""";
            long rowBytes =
                    Long.parseLong(db.strings(widest.formatted(pattern(file))).get(0)) + 1;
            long batchRows = Math.max(1, Math.min(BATCH_ROWS_MAX, BATCH_BYTES / rowBytes));
            return new Rows(db.query(select(file), allocator, batchRows), schema, Long.parseLong(rows), allocator);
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
                                DuckDb.literal(SCHEMA_KEY),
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

    private static String select(Path file) {
        return "SELECT * FROM read_parquet(%s, hive_partitioning = false)".formatted(pattern(file));
    }

    /** DuckDB reads every path as a glob, so wildcards in a name are put in brackets. */
    private static String pattern(Path file) {
        return DuckDb.literal(file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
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
        private final Schema schema;
        private long remaining;

        Rows(DuckDb.Result result, Schema schema, long rows, BufferAllocator allocator) {
            super(allocator, schema);
            this.result = result;
            this.pieces = new Pieces(result.rows());
            this.schema = schema;
            this.remaining = rows;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            int rows = advance();
            if (rows > 0) {
                for (int i = 0; i < schema.getFields().size(); i++) {
                    try (FieldVector ticks =
                            DuckTypes.withTicks(schema.getFields().get(i)).createVector(allocator)) {
                        pieces.copy(i, ticks, DuckTypes.WRITER);
                        Casts.share(ticks, getVectorSchemaRoot().getVector(i));
                    }
                }
                getVectorSchemaRoot().setRowCount(rows);
                remaining -= rows;
                return true;
            }
            if (remaining != 0) {
                throw new IOException("it does not hold the number of rows that its footer gives");
            }
            return false;
        }

        private int advance() throws IOException {
            try {
                return pieces.next();
            } catch (IOException e) {
                throw new IOException(DuckDb.reason(e).replaceFirst("}$", ""), e);
            }
        }

        @Override
        protected void closeReadSource() throws IOException {
            result.close();
        }
    }
}
