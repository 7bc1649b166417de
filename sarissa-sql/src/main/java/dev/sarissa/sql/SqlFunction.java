package dev.sarissa.sql;

import dev.sarissa.BatchFunction;
import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.internal.DuckDb;
import dev.sarissa.sql.internal.DuckTypes;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Computes columns from DuckDB expressions over each row. Any number of threads may call it at once. */
public final class SqlFunction implements BatchFunction, AutoCloseable {
    private static final String VIEW = "sarissa input";
    private static final Field POSITION = Field.nullable("sarissa position", Fields.BIGINT);
    private static final Pattern UNKNOWN_COLUMN =
            Pattern.compile("Referenced (?:column|table) \"?(.+?)\"? (?:was )?not found");

    private final DuckDb db;
    private final BufferAllocator allocator;
    private final List<Assignment> assignments;
    private final Queue<DuckDb> idle = new ConcurrentLinkedQueue<>();
    private final List<String> inputs;
    private final Schema view;
    private final Schema outputs;
    private final String query;
    private volatile boolean needsSort;

    private SqlFunction(DuckDb db, List<Assignment> assignments, Schema table, BufferAllocator allocator)
            throws SQLException, IOException {
        this.db = db;
        this.allocator = allocator;
        this.assignments = List.copyOf(assignments);
        this.inputs = findInputs(db, assignments, table);
        this.view = new Schema(Stream.concat(
                        inputs.stream().map(name -> DuckTypes.input(table.findField(name))), Stream.of(POSITION))
                .toList());
        List<Field> fields = new ArrayList<>();
        for (Assignment assignment : assignments) {
            if (fields.stream().anyMatch(field -> field.getName().equals(assignment.column()))) {
                throw new InvalidInputException(
                        "Column '%s' is assigned twice. Give one --set for it.".formatted(assignment.column()));
            }
            fields.add(outputField(assignment, bind(assignment, table), table));
        }
        this.outputs = new Schema(fields);
        this.query = IntStream.range(0, assignments.size())
                .mapToObj(i ->
                        "%s AS \"sarissa %d\", ".formatted(assignments.get(i).parenthesized(), i))
                .collect(Collectors.joining("", "SELECT ", "\"%s\" FROM \"%s\"".formatted(POSITION.getName(), VIEW)));
    }

    /**
     * Checks expressions against a table's columns.
     *
     * @throws InvalidInputException unless each is one scalar expression over those columns
     */
    public static SqlFunction compile(List<Assignment> assignments, Schema table, BufferAllocator allocator) {
        DuckDb db = DuckDb.sealed();
        try {
            return new SqlFunction(db, assignments, table, allocator);
        } catch (SQLException | IOException e) {
            db.close();
            throw new InvalidInputException("Cannot read the expressions: %s.".formatted(DuckDb.reason(e)), e);
        } catch (RuntimeException e) {
            db.close();
            throw e;
        }
    }

    /** The columns that the expressions read, in the table's order. */
    public List<String> inputs() {
        return inputs;
    }

    /** The assigned columns: as the table has them, or else with the type of their expression. */
    public Schema outputs() {
        return outputs;
    }

    private static List<String> findInputs(DuckDb db, List<Assignment> assignments, Schema table)
            throws SQLException, IOException {
        List<String> columns = Fields.names(table);
        Map<String, String> found = new HashMap<>();
        for (Assignment assignment : assignments) {
            for (String name : ExpressionSyntax.columnNames(db, assignment)) {
                for (String column : columns.contains(name) ? List.of(name) : columns) {
                    String other =
                            column.equalsIgnoreCase(name) ? found.put(column.toLowerCase(Locale.ROOT), column) : null;
                    if (other != null && !other.equals(column)) {
                        throw assignment.refused(
                                "SQL cannot tell '%s' from '%s'. Rename one of them".formatted(other, column), null);
                    }
                }
            }
        }
        return columns.stream().filter(found::containsValue).toList();
    }

    /** Returns the expression's type. */
    private Field bind(Assignment assignment, Schema table) {
        // DuckDB refuses aggregates and UNNEST in a WHERE clause, also those that a macro hides.
        String sql = "SELECT %1$s FROM \"%2$s\" WHERE %1$s IS NULL LIMIT 0".formatted(assignment.parenthesized(), VIEW);
        DuckDb.View empty = db.view(VIEW, view, allocator, root -> false);
        try (empty;
                DuckDb.Result result = db.query(sql, allocator, 1)) {
            Field field =
                    result.rows().getVectorSchemaRoot().getSchema().getFields().get(0);
            return Fields.named(assignment.column(), DuckTypes.output(field, result.rows()));
        } catch (SQLException | IOException e) {
            String reason = DuckDb.reason(e);
            Matcher unknown = UNKNOWN_COLUMN.matcher(reason);
            if (unknown.find()) {
                reason = "the table has no column '%s'. Its columns are %s"
                        .formatted(unknown.group(1), Texts.shorten(String.join(", ", Fields.names(table)), 300));
            } else if (reason.contains("WHERE clause") || reason.contains("UNNEST")) {
                reason = "an expression gives one value for one row, so it cannot use an aggregate or UNNEST";
            }
            throw assignment.refused(reason, e);
        }
    }

    private static Field outputField(Assignment assignment, Field computed, Schema table) {
        if (!Fields.names(table).contains(assignment.column())) {
            if (Fields.contains(computed, Kind.NULL)) {
                throw assignment.refused("NULL has no type. Cast it, as in NULL::BIGINT", null);
            }
            return computed;
        }
        Field column = table.findField(assignment.column());
        boolean byValue = Fields.contains(computed, Kind.TEXT)
                || Kind.of(column) == Kind.TEXT
                || Kind.of(column) == Kind.DURATION;
        if (!byValue && !Conversions.isPlausible(computed, column)) {
            throw assignment.refused(
                    "that is %s, but the column is %s. Cast it, or assign a new column"
                            .formatted(SqlTypes.name(computed), SqlTypes.name(column)),
                    null);
        }
        return column;
    }

    @Override
    public VectorSchemaRoot apply(VectorSchemaRoot input) {
        try {
            DuckDb polled = idle.poll();
            DuckDb connection = polled != null ? polled : db.duplicate();
            try {
                return compute(connection, input);
            } finally {
                idle.add(connection);
            }
        } catch (SQLException | IOException e) {
            throw new InvalidInputException(
                    DuckDb.reason(e) + ". Fix the expression; TRY(…) gives null where it fails.", e);
        }
    }

    private VectorSchemaRoot compute(DuckDb connection, VectorSchemaRoot input) throws SQLException, IOException {
        int rows = input.getRowCount();
        if (rows == 0) {
            return VectorSchemaRoot.create(outputs, allocator);
        }
        boolean sorts = needsSort;
        AtomicBoolean offered = new AtomicBoolean();
        DuckDb.View source =
                connection.view(VIEW, view, allocator, root -> !offered.getAndSet(true) && offer(input, root));
        String sql = sorts ? query + " ORDER BY " + SqlTypes.identifier(POSITION.getName()) : query;
        try (source;
                DuckDb.Result result = connection.query(sql, allocator, rows)) {
            if (result.rows().loadNextBatch() && isInOrder(result.rows().getVectorSchemaRoot(), rows)) {
                return convert(result.rows());
            }
        }
        if (sorts) {
            throw new InvalidInputException("The expressions must give exactly one value for each row.");
        }
        // A few functions are macros over a join, which can reorder rows.
        needsSort = true;
        return compute(connection, input);
    }

    private boolean offer(VectorSchemaRoot input, VectorSchemaRoot root) {
        for (int i = 0; i < inputs.size(); i++) {
            Conversions.copy(input.getVector(inputs.get(i)), root.getVector(i), DuckTypes.WRITER);
        }
        BigIntVector positions = (BigIntVector) root.getVector(inputs.size());
        positions.allocateNew(input.getRowCount());
        for (int row = 0; row < input.getRowCount(); row++) {
            positions.set(row, row);
        }
        root.setRowCount(input.getRowCount());
        return true;
    }

    private boolean isInOrder(VectorSchemaRoot computed, int rows) {
        BigIntVector positions = (BigIntVector) computed.getVector(assignments.size());
        return computed.getRowCount() == rows && IntStream.range(0, rows).allMatch(row -> positions.get(row) == row);
    }

    private VectorSchemaRoot convert(ArrowReader computed) throws IOException {
        VectorSchemaRoot batch = computed.getVectorSchemaRoot();
        VectorSchemaRoot result = VectorSchemaRoot.create(outputs, allocator);
        for (int i = 0; i < assignments.size(); i++) {
            try {
                Conversions.copy(
                        batch.getVector(i), 0, batch.getRowCount(), computed, result.getVector(i), DuckTypes.WRITER);
            } catch (BadValueException e) {
                result.close();
                throw assignments
                        .get(i)
                        .refused(e.getMessage() + ". Round or cast the expression to the column's type", e);
            } catch (RuntimeException e) {
                result.close();
                throw e;
            }
        }
        result.setRowCount(batch.getRowCount());
        return result;
    }

    @Override
    public void close() {
        idle.forEach(DuckDb::close);
        db.close();
    }
}
