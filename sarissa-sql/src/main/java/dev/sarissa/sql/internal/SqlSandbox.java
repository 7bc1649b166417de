package dev.sarissa.sql.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.types.Casts;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' expressions over batches of some columns. All sandboxes of a process share one {@linkplain DuckDb#sealed
 * sealed} database, which starts on first use. Each query has a connection of its own, so it leaves nothing behind, and
 * a sandbox needs no closing. Thread-safe.
 */
public final class SqlSandbox {
    private static final String VIEW = "sarissa input";
    private static final int QUERIES_MAX = Runtime.getRuntime().availableProcessors();

    /** A scan reads ahead on many more threads than there are processors, and each query holds memory. */
    private static final Semaphore RUNNING = new Semaphore(QUERIES_MAX, true);

    private static @Nullable DuckDb database;

    private final Schema view;
    private final String position;
    private final BufferAllocator allocator;

    /** Reads a query's result. */
    @FunctionalInterface
    public interface ResultReader<T> {
        T read(ArrowReader result) throws IOException;
    }

    /** The columns have the types in which DuckDB is to get them. */
    public SqlSandbox(List<Field> columns, BufferAllocator allocator) {
        checkNames(columns, "");
        String name = "sarissa position";
        while (columns.stream().map(Field::getName).anyMatch(name::equalsIgnoreCase)) {
            name += "_";
        }
        List<Field> fields = new ArrayList<>(columns);
        fields.add(Field.nullable(name, Fields.BIGINT));
        this.view = new Schema(fields);
        this.position = SqlTypes.identifier(name);
        this.allocator = allocator;
    }

    /** Of the columns or fields a and A, DuckDB would give the same one for both names, with no error. */
    private static void checkNames(List<Field> fields, String path) {
        Fields.caseTwin(fields).ifPresent(name -> {
            throw new InvalidInputException(
                    "SQL cannot tell '%s%s' from a name that differs only in case. Rename one of them."
                            .formatted(path, name));
        });
        fields.forEach(field -> checkNames(field.getChildren(), path + field.getName() + "."));
    }

    /** DuckDB's syntax tree of a statement, or its syntax error, as JSON. Nothing of the statement is run. */
    static String parse(String statement) throws SQLException {
        RUNNING.acquireUninterruptibly();
        try (DuckDb db = connect()) {
            return db.strings("SELECT json_serialize_sql(%s)::VARCHAR".formatted(DuckDb.literal(statement)))
                    .get(0);
        } finally {
            RUNNING.release();
        }
    }

    private static synchronized DuckDb connect() throws SQLException {
        if (database == null) {
            database = DuckDb.sealed(QUERIES_MAX);
        }
        return database.duplicate();
    }

    /** The name of a further column that numbers a batch's rows from 0. */
    public String position() {
        return position;
    }

    /** The type of an expression whose {@linkplain ExpressionSyntax syntax} has been checked. */
    public Field typeOf(String expression) throws SQLException, IOException {
        // DuckDB refuses aggregates and UNNEST in a WHERE clause, also those that a macro hides.
        String parenthesized = "(\n" + expression + "\n)";
        try {
            return run(
                    parenthesized + " AS \"sarissa value\"",
                    "WHERE " + parenthesized + " IS NULL LIMIT 0",
                    root -> false,
                    1,
                    result -> {
                        Field field = result.getVectorSchemaRoot()
                                .getSchema()
                                .getFields()
                                .get(0);
                        return DuckTypes.output(field, result);
                    });
        } catch (SQLException e) {
            String reason = DuckDb.reason(e);
            if (reason.contains("WHERE clause") || reason.contains("UNNEST")) {
                throw new SQLException(
                        "an expression gives one value for one row, so it cannot use an aggregate or UNNEST", e);
            }
            throw e;
        }
    }

    /** Runs {@code SELECT selected FROM rows clauses}. Its result comes in batches as large as {@code rows}. */
    public <T> T select(String selected, VectorSchemaRoot rows, String clauses, ResultReader<T> reader)
            throws SQLException, IOException {
        AtomicBoolean offered = new AtomicBoolean();
        // An error that was thrown within DuckDB's scan would come back as mere text.
        try (VectorSchemaRoot converted = VectorSchemaRoot.create(view, allocator)) {
            convert(rows, converted);
            return run(
                    selected,
                    clauses,
                    root -> !offered.getAndSet(true) && share(converted, root),
                    rows.getRowCount(),
                    reader);
        }
    }

    private <T> T run(
            String selected, String clauses, DuckDb.BatchLoader batches, int batchRows, ResultReader<T> reader)
            throws SQLException, IOException {
        String sql = "SELECT %s FROM \"%s\" %s".formatted(selected, VIEW, clauses);
        RUNNING.acquireUninterruptibly();
        try (DuckDb db = connect()) {
            DuckDb.View source = db.view(VIEW, view, allocator, batches);
            try (source;
                    DuckDb.Result result = db.query(sql, allocator, batchRows)) {
                return reader.read(result.rows());
            }
        } finally {
            RUNNING.release();
        }
    }

    private void convert(VectorSchemaRoot rows, VectorSchemaRoot root) {
        int columns = view.getFields().size() - 1;
        for (int i = 0; i < columns; i++) {
            String name = view.getFields().get(i).getName();
            try {
                Conversions.copy(rows.getVector(name), root.getVector(i), DuckTypes.WRITER);
            } catch (BadValueException e) {
                throw new InvalidInputException(
                        "SQL cannot compute with column '%s' and keep its values: %s. Use a function in Python or Java."
                                .formatted(name, e.getMessage()),
                        e);
            }
        }
        BigIntVector positions = (BigIntVector) root.getVector(columns);
        positions.allocateNew(rows.getRowCount());
        for (int row = 0; row < rows.getRowCount(); row++) {
            positions.set(row, row);
        }
        root.setRowCount(rows.getRowCount());
    }

    private static boolean share(VectorSchemaRoot rows, VectorSchemaRoot root) {
        for (int i = 0; i < rows.getFieldVectors().size(); i++) {
            Casts.share(rows.getVector(i), root.getVector(i));
        }
        root.setRowCount(rows.getRowCount());
        return true;
    }
}
